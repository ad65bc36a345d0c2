"""The settings page as its user works it."""


def add_account(settings, token, name=""):
    settings.get_by_label("Token", exact=True).fill(token)
    settings.get_by_label("Name").fill(name)
    settings.get_by_role("button", name="Add account").click()
