"""Debian's Chromium with the real extension loaded."""

import shutil

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def launch(playwright, profile, extension=None, flags=(), **options):
    loading = [f"--disable-extensions-except={extension}", f"--load-extension={extension}"] if extension else []
    context = playwright.chromium.launch_persistent_context(
        profile,
        args=[*QUIET, *loading, *flags],
        **{"viewport": {"width": 1200, "height": 900}, "executable_path": CHROMIUM} | options,
    )
    context.set_default_timeout(20_000)
    return context


def worker_of(context):
    return context.service_workers[0] if context.service_workers else context.wait_for_event("serviceworker")


def stop_worker(page):
    devtools = page.context.new_cdp_session(page)
    devtools.send("ServiceWorker.enable")
    devtools.send("ServiceWorker.stopAllWorkers")
    devtools.detach()
