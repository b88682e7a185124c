"""The project's Scrapy settings. docs/settings.md describes those that are meant to be changed."""

BOT_NAME = "gdelt-scraper"
SPIDER_MODULES = ["gdelt_scraper.spiders"]
COMMANDS_MODULE = "gdelt_scraper.commands"

# Pace
DOWNLOAD_DELAY = 3
GDELT_DOMAIN_DELAYS = {"apnews.com": 1.5, "reuters.com": 2, "washingtonpost.com": 4, "nytimes.com": 5, "wsj.com": 6}
CONCURRENT_REQUESTS = 100
ROBOTSTXT_OBEY = True

# Limits and safety
DOWNLOAD_TIMEOUT = 15
DNS_TIMEOUT = 15
DOWNLOAD_MAXSIZE = 10 * 2**20
DOWNLOAD_WARNSIZE = 0
REDIRECT_MAX_TIMES = 10
DOWNLOAD_VERIFY_CERTIFICATES = True
GDELT_LOGIN_PAGE_CHECK = True
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# Articles
GDELT_MIN_TEXT_LENGTH = 300
GDELT_EXTRACTORS = ["model", "trafilatura", "newspaper3k"]
GDELT_SITE_RULES = None
GDELT_KEEP_PAGES = True
GDELT_WARC_DIR = None

# Fallbacks
GDELT_BROWSER_ENABLED = True
GDELT_ARCHIVE_URL = "https://web.archive.org"
GDELT_PAYWALLED_DOMAINS = [
    *("wsj.com", "nytimes.com", "washingtonpost.com", "ft.com", "bloomberg.com", "economist.com"),
    *("barrons.com", "thetimes.com", "thetimes.co.uk", "telegraph.co.uk", "afr.com", "theaustralian.com.au"),
]
ROTATING_PROXY_PAGE_RETRY_TIMES = 5
FAKEUSERAGENT_PROVIDERS = ["gdelt_scraper.middlewares.agents.DesktopAgents"]

# GDELT's feed
GDELT_BASE_URL = "http://data.gdeltproject.org/gdeltv2/"
GDELT_NGRAMS_URL = "https://data.gdeltproject.org/gdeltv3/webngrams/"
GDELT_OUTLETS_URL = (
    "https://data.gdeltproject.org/blog/2018-news-outlets-by-country-may2018-update/"
    "MASTER-GDELTDOMAINSBYCOUNTRY-MAY2018.TXT"
)
GDELT_CACHE_DIR = None
GDELT_REDIS_URL = None
GDELT_API_TOKEN = None

# Logs
LOG_LEVEL = "INFO"
GDELT_LOG_JSON = False
LOG_FORMATTER = "gdelt_scraper.extensions.logs.UrlLogFormatter"
LOGSTATS_INTERVAL = 0

# Each carries out its part of a visit. What follows a visit is decided in frontier/next_step.py.
DOWNLOADER_MIDDLEWARES = {
    "gdelt_scraper.middlewares.browser.BrowserMiddleware": 120,
    "gdelt_scraper.middlewares.proxies.ProxyMiddleware": 140,
    "gdelt_scraper.middlewares.agents.UserAgentMiddleware": 150,
    "gdelt_scraper.middlewares.guard.GuardMiddleware": 200,
    "gdelt_scraper.middlewares.robots.RobotsMiddleware": 210,
    "gdelt_scraper.middlewares.cookies.CookiesMiddleware": 700,
    "gdelt_scraper.middlewares.portal.PortalMiddleware": 800,
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": None,
}
SPIDER_MIDDLEWARES = {
    "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": None,
    "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
    "scrapy.spidermiddlewares.referer.RefererMiddleware": None,
    "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
}
ITEM_PIPELINES = {
    "gdelt_scraper.pipelines.LengthPipeline": 100,
    "gdelt_scraper.pipelines.StorePipeline": 200,
}
EXTENSIONS = {
    "gdelt_scraper.extensions.progress.Progress": 0,
    "gdelt_scraper.extensions.closing.PromptClose": 0,
    "gdelt_scraper.extensions.closing.CloseAfterLastItem": 0,
    "scrapy.extensions.closespider.CloseSpider": None,
    "scrapy.extensions.throttle.AutoThrottle": None,
}

# The frontier owns the queue and the pace, so Scrapy's own parts step back.
SCHEDULER = "gdelt_scraper.net.scheduler.PassThroughScheduler"
DOWNLOADER = "gdelt_scraper.net.downloader.VisitDownloader"
DOWNLOAD_HANDLERS = {
    "http": "gdelt_scraper.net.handler.VisitHandler",
    "https": "gdelt_scraper.net.handler.VisitHandler",
}
TWISTED_REACTOR = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"
# The handler adds those that suit the user agent.
DEFAULT_REQUEST_HEADERS: dict[str, str] = {}
# Name lookups run in these threads, and dead names are slow.
REACTOR_THREADPOOL_MAXSIZE = 50
# Downloads wait when this many bytes of pages are waiting for the store or a later pipeline.
SCRAPER_SLOT_MAX_ACTIVE_SIZE = 64 * 2**20
# Each response gives one item, and Scrapy would start a hundred tasks to take it.
CONCURRENT_ITEMS = 1
FEED_EXPORT_ENCODING = "utf-8"
