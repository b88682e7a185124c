"""What walls say, in many languages. No phrase decides alone: signs.py joins each to the page's structure."""

import re


def _any_of(*groups: str) -> re.Pattern[str]:
    """Patterns for lower-case text, split by `|`."""
    return re.compile("|".join(groups))


NOT_FOUND = _any_of(
    r"(?:page|article|story|content|file|post|url)\b.{0,40}(?:not (?:be )?found|n.t be found|(?:not|n.t) exist"
    r"|no longer (?:exists|available)|(?:not |un)available|been (?:re)?moved|has expired|is missing)",
    r"(?:n.t|not|unable to) find (?:th|what|it)|^not found|nothing (?:was )?found",
    r"(?:seite|artikel|inhalt).{0,40}(?:nicht (?:mehr )?(?:gefunden|verfügbar|vorhanden)|existiert (?:leider )?nicht)",
    r"(?:page|article).{0,40}(?:introuvable|non trouvée?|n.existe (?:pas|plus)|plus disponible)",
    r"(?:p[áà]gina|artículo|contenido|conteúdo).{0,40}(?:no|não|non).{0,12}(?:encontr|existe|trovat|esiste|trobad)",
    r"pagina.{0,40}(?:non trovata|non esiste|niet gevonden|bestaat niet|nu a fost găsită|nu există)",
    r"(?:sidan?|siden?).{0,30}(?:hittades inte|inte hittas|finns inte|ikke funnet|ikke fundet|fin[dn]es ikke)",
    r"sivua ei.{0,20}löy",
    r"nie znaleziono|strona nie (?:istnieje|została)|str[áa]n[ik]\w+.{0,20}(?:nenalez|nenáj|nije prona)",
    r"oldal nem található|sayfa.{0,20}bulunama|halaman.{0,30}tidak (?:ditemukan|dijumpai)|không tìm thấy trang",
    r"(?:страниц|сторінк)\w+.{0,30}не (?:найден|существует|знайден|існує|е намерен)|σελίδα.{0,20}δεν βρέθηκε",
    r"الصفحة.{0,20}غير موجودة|لم يتم العثور على الصفحة|صفحه.{0,20}(?:یافت|پیدا) نشد|(?:הדף|העמוד) לא נמצא",
    r"[页頁]面.{0,8}(?:不存在|未找到|找不到)|找不到.{0,6}[页頁]"
    r"|ページ.{0,8}見つかりません|페이지를 찾을 수 없|ไม่พบหน้า",
    r"(?:पेज|पृष्ठ).{0,40}(?:नहीं मिल|हटा दिया गया|मौजूद नहीं)|ukurasa.{0,30}hau(?:ku)?patikan",
    r"(?:trang|bài viết).{0,30}(?:không tồn tại|đã bị (?:gỡ|xóa))|페이지가 존재하지 않|삭제된 기사",
)

PARKED = _any_of(
    r"domain\b.{0,50}(?:for sale|is parked|has expired|zu[m]? verkauf|kaufen|erwerben)|(?:buy|purchase) this domain",
    r"parked (?:free|domain)|account has been suspended|domaine.{0,40}(?:à vendre|en vente)",
    r"dom[ií]nio.{0,40}(?:en venta|a la venta|à venda|in vendita)|domein.{0,40}te koop|domena.{0,40}na sprzedaż",
    r"домен.{0,40}(?:прода[её]тся|припаркован)|alan adı.{0,30}satılık"
    r"|域名.{0,12}(?:出售|转让|过期)|ドメイン.{0,12}(?:販売|売り)",
)

ROBOT_CHECK = _any_of(
    r"(?:you are|you.re|are you) (?:not )?(?:an? )?(?:real )?(?:human|robot|bot)|i.m not a robot|press (?:and|&) hold",
    r"checking (?:your browser|if the site)|^just a moment|^attention required|pardon our interruption|^access denied",
    r"unusual (?:traffic|activity) from your|you have been blocked|complete the (?:security check|captcha)",
    r"verify (?:that )?you (?:as|are) a real|your (?:\w+ )?(?:behaviou?r|activity|requests?).{0,30}(?:automated|a bot)",
    r"enable javascript and cookies|security of your connection|request unsuccessful",
    r"sie (?:kein (?:ro)?bot|ein mensch)|n.êtes pas un robot|êtes (?:bien )?(?:un )?humain",
    r"no (?:eres|es|soy) un robot|(?:eres|es) (?:un )?(?:ser )?humano"
    r"|não (?:é|sou) um robô|non (?:sei|essere) un robot",
    r"geen robot bent|nie jesteś robotem|robot olmadığınızı|(?:вы|ви) не робот|bukan robot|لست (?:روبوت|برنامج)",
    r"人机(?:身份)?验证|安全验证|不是机器人|ロボットではない|人間であること|로봇이 아",
)

REGIONAL_BLOCK = _any_of(
    r"(?:not|n.t|un) ?(?:currently )?(?:available"
    r"|accessible).{0,30}(?:your (?:current )?(?:region|country|location|area)"
    r"|europe|the eu\b|eea\b)|unavailable (?:for|due to) legal reasons|access.{0,60}from (?:a|your) (?:country|region)",
    r"in (?:ihrem|deinem) land.{0,20}nicht|in (?:ihrer|deiner) region.{0,20}nicht"
    r"|disponible dans votre (?:pays|région)",
    r"disponible en [st]u (?:país|región)|disponível (?:em|n[oa]) (?:seu|sua) (?:país|região)",
    r"disponibile nel(?:la)? tu[oa] (?:paese|regione|area)|niet beschikbaar in (?:uw|jouw|je) (?:land|regio)",
    r"недоступ\w+ в ваш\w+ (?:регион|стран)|niedostępn\w+ w twoim|(?:bölgenizde|ülkenizde).{0,20}(?:kullanıla|erişile)",
    r"غير متاح.{0,12}(?:منطقتك|بلدك)|您所在的?(?:地区|地區|国家)|お住まいの(?:地域|国)",
    r"(?:ประเทศ|ภูมิภาค|พื้นที่)ของ(?:คุณ|ท่าน)|(?:quốc gia|khu vực) của bạn|di (?:negara|wilayah) anda|आपके (?:देश|क्षेत्र) में",
)

MAINTENANCE = _any_of(
    r"(?:we|site|website).{0,40}(?:scheduled maintenance|under maintenance|down for maintenance)|we.ll be back soon",
    r"wegen wartungsarbeiten|site (?:est )?en maintenance|sitio (?:está )?en mantenimiento|на сайте.{0,20}технические",
)

COOKIE = _any_of(
    r"cookie|çerez|куки|кукі|eväste|\bsüti|ciastecz|kolačić|slapuk"
    r"|küpsis|sīkdat|бисквитк|piškot|\bkakor|informasjonskaps",
    r"쿠키|クッキー|คุกกี้|تعريف الارتباط|עוגיות|कुकी",
)

CONSENT = _any_of(
    COOKIE.pattern,
    r"consent|privacy|personal data|our partners|einwilligung|zustimm|datenschutz|tracking|personenbezogen",
    r"confidentialité|données personnelles|partenaires|privacidad|datos personales|consenso|toestemming|zgod[aęy]",
    r"согласи|персональн|samtyck|samtykke|suostum|souhlas|同意|동의",
    r"συναιν|ιδιωτικότ|προσωπικά δεδομένα|hozzájárul|adatvéd|kişisel veri|gizlilik|persetujuan|privasi|quyền riêng tư",
    r"privacidade|dados pessoais|dati personali|tietosuoja|개인정보|隐私|個人情報|गोपनीयता|ความเป็นส่วนตัว|الخصوصية",
)

# A notice speaks as the site, where a news story speaks of others.
AS_THE_SITE = _any_of(
    r"\b(?:we|our|wir|unsere?\w*|nous|nos|notre|nuestr\w+|utilizamos"
    r"|usamos|noss\w+|noi|nostr\w+|utilizziamo|wij|onze)\b",
    r"\b(?:vi|våra|vores|våre|nasz\w*|używamy|мы|ми|наш\w*|kami|käytämme|kullanıyoruz|používáme)\b",
    r"我们|我們|当社|当サイト|نستخدم|เรา",
)

GATE = _any_of(
    r"(?:subscri\w+|sign (?:in|up)|log ?in|register|account|member\w*).{0,50}(?:to (?:continue|keep) reading"
    r"|to read (?:the (?:full|rest|whole)|this|on|more of)|to unlock|to continue\b)",
    r"(?:to (?:continue|keep) reading|to read the (?:full|rest|whole)|(?:continue|keep) reading).{0,60}"
    r"(?:subscri|sign in|log ?in|register|member)",
    r"(?:only|exclusively|reserved|available|exclusive) (?:\w+ )?(?:to"
    r"|for) (?:our |paid |paying )?(?:subscribers|members)",
    r"(?:this|the rest of th\w+) (?:article|story|post|content) is (?:only )?for (?:\w+ )?(?:members|subscribers)",
    r"vain tilaajille|jatka lukemista|csak előfizető|μόνο (?:για|σε) συνδρομητ|khusus pelanggan|सब्सक्राइबर्स के लिए",
    r"^to read the full (?:story|article)$",
    r"subscribers?.only|reached your.{0,30}limit|unlock this (?:article|story)",
    r"weiter(?:zu)?lesen.{0,60}(?:abo|plus|\+|anmelden)|abo\w*.{0,60}weiter(?:zu)?lesen",
    r"(?:nur|exklusiv) für abonn|réservée? (?:aux|à nos) abonnés|(?:lire la suite|% de (?:cet |l.)article)",
    r"(?:seguir|continuar) leyendo|(?:exclusivo|solo|sólo) para (?:suscriptores|assinantes)",
    r"continuar (?:a ler|lendo)|riservat\w agli abbonati|continuare a leggere",
    r"verder (?:te )?lezen|fortsätta läsa|czytać dalej",
    r"(?:только|лише) для (?:подписчиков|передплатників)"
    r"|продолжить чтение|okumaya devam etmek için|لمتابعة القراءة|للمشتركين",
    r"有料会員|会員限定|続きを読むに|订阅.{0,12}(?:阅读|全文)"
    r"|付费(?:阅读|内容)|訂閱.{0,12}(?:閱讀|全文)|유료 ?회원|구독자 전용",
)

# Appeals beside whole articles say this too, so it counts for less.
APPEAL = _any_of(
    r"already (?:an? (?:\w+ )?(?:subscriber|member)|subscribed)|(?:bereits|schon) abonn?ent|déjà abonné",
    r"ya (?:eres|soy|es) suscriptor|já (?:é|sou) assinante|già abbonato|al abonnee|redan prenumerant",
    r"for (?:full|unlimited) access|allerede abonnent|masz już (?:subs|pren)",
)

PRICE = re.compile(
    r"(?:[$€£¥₹₽₺₩₦฿]|\b(?:[kt]?sh|rs|rp|chf|r))\.?\s?\d"
    r"|\d\s?(?:[$€£¥₹₽₺₩₫円元원]|(?:eur|euro\w*|usd|chf|kr|zł|kč|ft|forint\w*|руб|грн|tl|lei|ευρώ)\b|रुपये|บาท)"
)
