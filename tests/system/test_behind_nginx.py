"""The console and the workspace on PostgreSQL, with two workers, behind the nginx set-up of the documentation."""

import re
import shutil
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx

from support.console import alert, fields
from support.product import Keykin, Session, free_port, is_healthy, wait_until

DOCUMENTED = re.search(
    r"```nginx\n(.*?)```", (Path(__file__).parents[2] / "docs/deployment.md").read_text(), re.DOTALL
)[1]
NGINX = shutil.which("nginx") or "/usr/sbin/nginx"
# Larger than any other form may be.
EXPORT = "Campaign,Ad group,Keyword,Notes\n" + "".join(f"Camp,Tents,tent {n},{'n' * 9000}\n" for n in range(1000))


@contextmanager
def nginx(folder, backend):
    """A client that trusts this proxy's certificate and no other."""
    port, certificate = free_port(), folder / "fullchain.pem"
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", folder / "key.pem"]
    name = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", "req", "-x509", *key, *name, "-out", certificate], check=True, capture_output=True)
    server = DOCUMENTED.replace("listen 443", f"listen 127.0.0.1:{port}").replace("/etc/ssl/keykin", str(folder))
    server = server.replace("http://127.0.0.1:8765", backend)
    paths = "".join(
        f"{kind}_temp_path {folder}/{kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    settings = (
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {paths} {server} }}"
    )
    (folder / "nginx.conf").write_text(settings)
    url, trust = f"https://127.0.0.1:{port}", ssl.create_default_context(cafile=certificate)
    with subprocess.Popen([NGINX, "-e", folder / "nginx.log", "-c", folder / "nginx.conf"]) as process:
        try:
            wait_until(lambda: process.poll() is not None or is_healthy(url), 20)
            with httpx.Client(base_url=url, verify=trust, trust_env=False, follow_redirects=True, timeout=60) as http:
                yield http
        finally:
            process.terminate()


def test_from_the_first_admin_to_a_download_and_a_replay(tmp_path, postgres_url):
    keykin = Keykin(tmp_path, KEYKIN_DATABASE_URL=postgres_url, KEYKIN_BUILD_MINUTES="0")
    with keykin.serving(workers=2) as server, nginx(tmp_path, server.url) as http:

        def send(page, path=None, files=None, **more):
            answer = http.post(path or page.url, data=fields(page) | more, files=files)
            assert answer.status_code == 200, alert(answer)
            return answer

        def settled(path):
            return wait_until(lambda: "data-live" not in (page := http.get(path)).text and page)

        welcome = send(http.get(re.search(r"/console/first-admin\S+", keykin.log.read_text())[0]))
        assert [cookie.secure for cookie in http.cookies.jar] == [True, True]
        assert "Copy this token" in welcome.text

        upload = "/console/workspace/upload?client=acme"
        send(http.get(upload), files={"files": ("export.csv", EXPORT)})
        send(settled(upload), do="import")
        assert "Imported" in settled(upload).text

        editor = http.get("/console/workspace/group", params={"client": "acme", "ad": "Camp / Tents"})
        session = Session(http, re.search(r'data-token="(\w+)"', editor.text)[1])
        session.publish("dome tent", id="Camp / Tents", partial=True)
        send(editor, keywords=fields(editor)["keywords"] + "[dome tent]")
        basket = send(http.get("/console/workspace/basket?client=acme"), platform="google")
        file = http.get(str(basket.url).replace("basket?", "basket/file?"))
        assert (file.url.scheme, file.text.splitlines()[1:]) == ("https", ["Camp,Tents,dome tent,Exact,Paused"])

        # nginx opens a connection for each request, so these reach both workers.
        for path in ["", "review", "report", "tokens", "blocked", "experiments", "sessions", "workspace/"] * 2:
            page = http.get(f"/console/{path}")
            assert (page.status_code, "Sign out" in page.text) == (200, True), path
        assert "PostgreSQL" in http.get("/console/").text
        assert "dome tent" in http.get("/console/sessions", params={"search": session.opened["code"]}).text
        send(page, "/console/sign-out")
        assert {http.get("/console/").url.path for _ in range(4)} == {"/console/sign-in"}
    assert "Traceback" not in keykin.log.read_text()
