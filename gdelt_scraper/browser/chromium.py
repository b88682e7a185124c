"""Finds, starts and kills Chromium, for scrapy-playwright."""

import asyncio
import logging
import os
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil
from playwright.async_api import Browser, Error, Page
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.provider import PlaywrightBrowserProvider

from gdelt_scraper.errors import NoBrowserError

logger = logging.getLogger(__name__)

# For its start, and again for its first page. What is left of a render's limit must do for a start without it.
_SANDBOX_SECONDS = 10
_NAMES_ON_PATH = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# Each context has a window, whose address bar would start processes of its own.
_COSTLY_FEATURES = """WebUIOmniboxPopup WebUIOmniboxAimPopup WebUIOmniboxFullPopup InitialWebUI WebUIReloadButton
    SpareRendererForSitePerProcess""".split()
# Chromium heeds only the last --disable-features, so ours must repeat Playwright's.
_OFF_IN_PLAYWRIGHT = """AimEnabled AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync
    DestroyProfileOnBrowserClose HttpsFirstBalancedModeAutoEnable HttpsUpgrades LensOverlay MediaRouter
    NetworkTimeServiceQuerying OptimizationHints PaintHolding PreconnectToSearch SuppressFullscreenFromUnfocusedView
    TcpPortRandomizationWin ThirdPartyStoragePartitioning msEdgeUpdateLaunchServicesPreferredVersion
    msForceBrowserSignIn""".split()
_FLAGS = [
    f"--disable-features={','.join(_COSTLY_FEATURES + _OFF_IN_PLAYWRIGHT)}",
    "--blink-settings=imagesEnabled=false",
    # A page's frames share its process, and so its agent and our check of redirects.
    "--disable-site-isolation-trials",
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"),
    # These would go around a proxy.
    *("--disable-quic", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp", "--dns-prefetch-disable"),
]


class _Provider(PlaywrightBrowserProvider):
    async def launch_browser(self) -> Browser:
        assert self.browser_type
        given = self.config.launch_options
        candidates = (self.browser_type.executable_path, *map(shutil.which, _NAMES_ON_PATH))
        self.config.launch_options = {
            "executable_path": next((path for path in candidates if path and Path(path).exists()), None),
            "handle_sigint": False,  # Ctrl-C is the crawl's to handle
            "env": {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")},
            **given,
            "args": [*_FLAGS, *given.get("args", [])],
        }
        is_ours_to_choose = "chromium_sandbox" not in given
        if is_ours_to_choose and (browser := await self._launch_in_sandbox()):
            return browser
        try:
            browser = await super().launch_browser()
        except Error as error:
            raise NoBrowserError(error.message.splitlines()[0]) from error
        if is_ours_to_choose:
            _warn_once_of_no_sandbox()
        return browser

    async def _launch_in_sandbox(self) -> Browser | None:
        """It does not start for root. In some containers it starts, and then no page does."""
        options, browser = self.config.launch_options, None
        self.config.launch_options = {**options, "chromium_sandbox": True, "timeout": _SANDBOX_SECONDS * 1000}
        try:
            browser = await super().launch_browser()
            async with asyncio.timeout(_SANDBOX_SECONDS):
                await (await browser.new_page()).close()
            return browser
        except (Error, TimeoutError) as error:
            logger.debug("Chromium did not start in its sandbox: %r", error)
            if browser:
                await browser.close()
            return None
        finally:
            self.config.launch_options = options


@cache
def _warn_once_of_no_sandbox() -> None:
    logger.warning(
        "Chromium's sandbox does not start here, so pages are opened without that protection. It needs a user who is "
        "not root, on a system that allows user namespaces. To open no pages, use -s GDELT_BROWSER_ENABLED=false."
    )


class Chromium(ScrapyPlaywrightDownloadHandler):
    """One life of the driver and its browser. After a crash or a hang, make another."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.browser_provider_cls = _Provider
        self.process_request_headers = None  # Scrapy's would give Proxy-Authorization to the site
        self.config.target_closed_max_retries = 0  # they would not wait for the site's turn
        self.config.restart_disconnected_browser = False
        self.config.download_timeout_secs = 1
        self.started = asyncio.ensure_future(self._start())
        self._processes: list[psutil.Process] = []

    @property
    def is_alive(self) -> bool:
        with suppress(psutil.Error):
            is_running = all(process.status() != psutil.STATUS_ZOMBIE for process in self._processes)
            return is_running and hasattr(self, "browser") and self.browser.is_connected()
        return False

    async def _start(self) -> None:
        # The last life's driver may still be dying, and a user's pipeline may have one of its own.
        others = _drivers()
        try:
            await self._launch()
        finally:
            self._processes = list(_drivers() - others)
        await self._maybe_launch_browser()
        self._processes += [browser for driver in self._processes for browser in driver.children()]

    async def _apply_page_methods(self, page: Page, request: Request, spider: Spider) -> None:
        """The parent then waits for the load event, which many news pages never reach."""
        for method in request.meta["playwright_page_methods"]:
            await method(page)

    async def close_context(self, name: str) -> None:
        if wrapper := self.context_wrappers.pop(name, None):
            await wrapper.context.close()

    async def shut_down(self, patience_seconds: float) -> None:
        self.started.cancel()
        closing = asyncio.ensure_future(self._close())
        closing.add_done_callback(lambda task: task.cancelled() or task.exception())
        try:
            await asyncio.wait([closing], timeout=patience_seconds)
        finally:  # Ctrl-C may cut the wait short
            closing.cancel()
            self._kill()

    def _kill(self) -> None:
        for root in self._processes:
            with suppress(psutil.Error):
                for process in [*root.children(recursive=True), root]:
                    with suppress(psutil.Error):
                        process.kill()


def _drivers() -> set[psutil.Process]:
    return set(filter(_is_driver, psutil.Process().children()))


def _is_driver(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return "run-driver" in process.cmdline()
    return False
