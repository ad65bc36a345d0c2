"""A page for each kind of editor. Each starts with the keyword "sandals", and `model()` gives the app's own state."""

from dataclasses import dataclass, field

from browser.kit.servers import PAGES, document, redirect


@dataclass
class Editor:
    body: str
    input: str = "#field"
    path: str = "/editor"
    # The keys before and after a typed keyword.
    before: str = ""
    after: str = "\n"
    stage: str | None = None
    routes: dict = field(default_factory=dict)
    published: dict = field(default_factory=lambda: {"confirmed": False, "partial": False})


def form(control, script="", *files):
    assets = [
        f'<link rel="stylesheet" href="/node_modules/{name}">'
        if name.endswith(".css")
        else f'<script src="/node_modules/{name}"></script>'
        for name in files
    ]
    return f"""{"".join(assets)}<input type="search" name="keywords" placeholder="Search keywords" class="trap">
    <form onsubmit="return false" style="width: 600px">
    <div><label>Negative keywords <textarea class="trap"></textarea></label></div>
    <div><label for="field">Keywords</label>{control}</div><button id="save">Save</button></form>
    <script>{script}</script>"""


def framework(kind):
    return form(f'<div id="root" data-kind="{kind}"></div>') + '<script src="/frameworks.js"></script>'


def page(name):
    return (PAGES / f"{name}.html").read_text()


def saving_to(name, location):
    return lambda posted: redirect(location) if posted else document(page(name))


def revive_confirmation(banner):
    link = f'<a href="banner-edit.php?clientid=1&amp;bannerid={banner}">Spring banner</a>'
    message = f'<div class="localMessage"><div class="panel confirm">Banner {link} has been updated</div></div>'
    return document(f"<script>onload = () => document.body.insertAdjacentHTML('beforeend', `{message}`)</script>")


PLAIN = """<main><h1>New ad</h1><form onsubmit="return false">
<p><label>Headline <input name="headline"></label>
<p><label for="field">Keywords</label><br><textarea id="field" rows="6" cols="50">{}</textarea>
<p><label for="negatives">Negative keywords</label><br><textarea id="negatives"></textarea>
<p><button>Save</button></form></main>"""
LINES = "model = () => field.value.split('\\n').filter(Boolean)"
TAGS = '<input id="field" value="sandals">'
FLIGHT = "/advertiser/acme/flights/spring/"

EDITORS = {
    "textarea": Editor(form('<textarea id="field" rows="5">sandals</textarea>', LINES), before="\n"),
    "contenteditable": Editor(
        form(
            '<div id="field" contenteditable style="min-height: 80px">sandals</div>',
            "model = () => field.innerText.split('\\n').filter(Boolean)",
        ),
        before="\n",
    ),
    "react": Editor(framework("react")),
    "vue": Editor(framework("vue")),
    "react-select": Editor(framework("react-select")),
    "mui": Editor(framework("mui")),
    "tagify": Editor(
        form(
            TAGS,
            "const tags = new Tagify(field); model = () => tags.value.map(tag => tag.value)",
            "@yaireo/tagify/dist/tagify.js",
            "@yaireo/tagify/dist/tagify.css",
        ),
        input=".tagify__input",
    ),
    "select2": Editor(
        form(
            '<select id="field" multiple style="width: 100%"><option selected>sandals</option></select>',
            "$(field).select2({tags: true}); model = () => $(field).val()",
            "jquery/dist/jquery.js",
            "select2/dist/js/select2.js",
            "select2/dist/css/select2.css",
        ),
        input=".select2-search__field",
    ),
    "tom-select": Editor(
        form(
            TAGS,
            "const tags = new TomSelect(field, {create: true}); model = () => tags.items",
            "tom-select/dist/js/tom-select.complete.js",
            "tom-select/dist/css/tom-select.css",
        ),
        input=".ts-control input",
    ),
    "choices": Editor(
        form(
            TAGS,
            "const tags = new Choices(field, {removeItemButton: true}); model = () => tags.getValue(true)",
            "choices.js/public/assets/scripts/choices.js",
            "choices.js/public/assets/styles/choices.css",
        ),
        input=".choices__input--cloned",
    ),
    "home-made": Editor(form(page("chips"))),
    "revive": Editor(
        page("revive"),
        path="/www/admin/banner-edit.php?clientid=1&campaignid=2",
        before=" ",
        after=" ",
        routes={
            "/www/admin/banner-edit.php": saving_to("revive", "campaign-banners.php"),
            "/www/admin/campaign-banners.php": revive_confirmation(41),
        },
        published={
            "ad": "41",
            "confirmed": True,
            "title": "Spring banner",
            "description": "Shoes for runners",
            "url": None,
        },
    ),
    "ethicalads": Editor(
        page("ethicalads"),
        path=f"{FLIGHT}update/",
        before=", ",
        after=",",
        routes={
            f"{FLIGHT}update/": saving_to("ethicalads", FLIGHT),
            FLIGHT: document('<div class="alert alert-success">Successfully updated</div>'),
        },
        published={"ad": "spring", "confirmed": True, "partial": False},
    ),
    "google": Editor(page("google"), published={"confirmed": False, "partial": True}),
    "amazon": Editor(
        page("amazon"),
        input='textarea[id^="sspa_sp_kwp"]',
        stage="#stage",
        routes={"/cb/sp/summary": document("Launched")},
        published={"ad": "A77", "confirmed": True, "partial": True},
    ),
}
