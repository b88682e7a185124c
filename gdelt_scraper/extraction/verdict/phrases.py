"""What walls say, in many languages. No phrase decides alone: each sign joins it to the page's structure."""

import re


def table(**languages: str | list[str]) -> re.Pattern[str]:
    """One pattern for lower-case text, from a row or several for each language. Norwegian, `no`, includes Danish."""
    rows = ([patterns] if isinstance(patterns, str) else patterns for patterns in languages.values())
    return re.compile("|".join(pattern for row in rows for pattern in row))


_PAGE = r"(?:page|article|story|content|file|post|url|address|resource)"

NOT_FOUND = table(
    en=[
        # Only the reader's own request may stand between the two, as "the post office has been moved" is news.
        rf"\b{_PAGE}(?: (?:that |which )?(?:you|was requested|requested|/).{{0,40}}?)?"
        r"(?: (?:is|was|has|have|may|might|could|can|does|did|either|currently|temporarily))* ?"
        r"(?:n[o'’]t (?:be )?found|n[o'’]t exist|no longer (?:exists|available)|(?:not |un)available"
        r"|been (?:re)?moved|been deleted|expired|missing)\b",
        rf"(?:n.t|not|unable to)(?: seem to)? (?:find|locate) (?:(?:th\w+|your) (?:requested )?{_PAGE}\b(?! [a-z]+er)"
        r"|what you)|\bwe (?:can|could) ?n.t find (?:it|that)\b|^(?:not|nothing(?: was)?) found\W*$",
    ],
    de=r"\b(?:seite|artikel|inhalt)\b.{0,40}"
    r"(?:nicht (?:mehr )?(?:gefunden|verfügbar|vorhanden)|existiert (?:leider )?nicht)",
    fr=r"\b(?:page|article)\b.{0,40}(?:introuvable|non trouvée?|n.existe (?:pas|plus)|plus disponible)",
    es=r"(?:p[áa]gina|artículo|contenido).{0,40}\bno .{0,12}(?:encontr|existe)",
    ca=r"pàgina.{0,40}\bno .{0,12}(?:existe|trobad)",
    pt=r"(?:página|conteúdo).{0,40}não .{0,12}(?:encontr|existe)",
    it=r"pagina.{0,40}non .{0,12}(?:trovat|esiste)",
    nl=r"pagina.{0,40}(?:niet gevonden|bestaat niet)",
    ro=r"pagina.{0,40}(?:nu a fost găsită|nu există)",
    sv=r"\bsidan?\b.{0,30}(?:hittades inte|inte hittas|finns inte)",
    no=r"\bsiden?\b.{0,30}(?:ikke fun[nd]et|fin[dn]es ikke)",
    fi=r"sivua ei.{0,20}löy",
    pl=r"nie znaleziono(?: \w+)? (?:stron|artykuł)|^nie znaleziono\W*$|strona nie (?:istnieje|została)",
    cs=r"stránk\w+.{0,20}nenalez",
    sk=r"stránk\w+.{0,20}nenáj",
    hr=r"stranic\w+.{0,20}nije prona",
    hu=r"oldal nem található",
    tr=r"sayfa.{0,20}bulunama",
    id=r"halaman.{0,30}tidak (?:ditemukan|dijumpai)",
    vi=r"không tìm thấy trang|(?:trang|bài viết).{0,30}(?:không tồn tại|đã bị (?:gỡ|xóa))",
    ru=r"страниц\w+.{0,30}не (?:найден|существует)",
    uk=r"сторінк\w+.{0,30}не (?:знайден|існує)",
    bg=r"страниц\w+.{0,30}не е намерен",
    el=r"σελίδα.{0,20}δεν βρέθηκε",
    ar=r"الصفحة.{0,20}غير موجودة|لم يتم العثور على الصفحة",
    fa=r"صفحه.{0,20}(?:یافت|پیدا) نشد",
    he=r"(?:הדף|העמוד) לא נמצא",
    zh=r"[页頁]面.{0,8}(?:不存在|未找到|找不到)|找不到.{0,6}[页頁]",
    ja=r"ページ.{0,8}見つかりません",
    ko=r"페이지를 찾을 수 없|페이지가 존재하지 않|삭제된 기사",
    th=r"ไม่พบหน้า",
    hi=r"(?:पेज|पृष्ठ).{0,40}(?:नहीं मिल|हटा दिया गया|मौजूद नहीं)",
    sw=r"ukurasa.{0,30}hau(?:ku)?patikan",
)

# A domain that is for sale, or a server with no site on it.
PARKED = table(
    en=[
        r"(?:^|this |the )domain\b.{0,50}(?:for sale|is parked|has expired)|(?:buy|purchase) this domain",
        r"parked (?:free|domain)|(?:^|this )account has been suspended|^account suspended$",
        r"^welcome to nginx|apache2? .{0,20}(?:default|test) page|^default web ?site page|^index of /",
        r"web ?server.s default page|future home of something|(?:this|our) (?:web ?)?site is under construction",
    ],
    de=r"domain\b.{0,50}(?:zum? verkauf|kaufen|erwerben)|hier entsteht (?:\w+ ){1,4}(?:internetpräsenz|webse?ite)",
    fr=r"(?:ce|nom de) domaine.{0,40}(?:à vendre|en vente)|^site en construction",
    es=r"dominio.{0,40}(?:en venta|a la venta)|^sitio (?:web )?en construcción",
    pt=r"domínio.{0,40}à venda",
    it=r"dominio.{0,40}in vendita",
    nl=r"domein.{0,40}te koop",
    pl=r"domena.{0,40}na sprzedaż",
    ru=r"домен.{0,40}(?:прода[её]тся|припаркован)",
    tr=r"alan adı.{0,30}satılık",
    zh=r"域名.{0,12}(?:出售|转让|过期)",
    ja=r"ドメイン.{0,12}(?:販売|売り)",
)

ROBOT_CHECK = table(
    en=[
        r"(?:(?:verif|confirm|prov|show|sure|check|think|know)\w* (?:that )?you(?: are|.re)|are you) "
        r"(?:not )?(?:an? )?(?:real )?(?:human|robot|bot)\b|you(?: are|.re) not a (?:ro)?bot|i.m not a robot",
        r"press (?:and|&) hold|checking (?:your browser|if the site)|pardon our interruption",
        r"^(?:just a moment|attention required|access denied)(?!,? [a-z]+ [a-z]+ [a-z]+,? [a-z]+)",
        r"unusual (?:traffic|activity) from your|you have been blocked|complete the (?:security check|captcha)",
        r"verify (?:that )?you (?:as|are) a real",
        r"your (?:\w+ )?(?:behaviou?r|activity|requests?).{0,30}(?:automated|a bot)",
        r"enable javascript and cookies|security of your connection|request unsuccessful",
        r"your (?:request|access|ip(?: address)?) (?:was|has been|is) (?:temporarily )?blocked",
        r"requested url was rejected|security service to protect itself|you don.t have permission to access",
    ],
    de=r"sie (?:kein (?:ro)?bot|ein mensch)|^zugriff verweigert$|ihre anfrage wurde (?:blockiert|abgelehnt)",
    fr=r"n.êtes pas un robot|êtes (?:bien )?(?:un )?humain|^accès (?:refusé|bloqué)$",
    es=r"no (?:eres|es|soy) un robot|que (?:usted )?(?:eres|es) (?:un )?(?:ser )?humano|^acceso denegado$",
    pt=r"não (?:é|sou) um robô|^acesso (?:negado|bloqueado)$",
    it=r"non (?:sei|essere) un robot",
    nl=r"geen robot bent",
    pl=r"nie jesteś robotem",
    tr=r"robot olmadığınızı",
    ru=r"вы не робот",
    uk=r"ви не робот",
    id=r"bukan robot",
    ar=r"لست (?:روبوت|برنامج)",
    zh=r"人机(?:身份)?验证|安全验证|不是机器人",
    ja=r"ロボットではない|人間であること",
    ko=r"로봇이 아",
)

REGIONAL_BLOCK = table(
    en=[
        r"(?:not|n.t|un) ?(?:currently )?(?:available|accessible|supported).{0,30}"
        r"your (?:current )?(?:region|country|location|area)",
        r"(?:site|content|page) is(?: currently)?(?: not |n.t | un)(?:currently )?(?:available|accessible).{0,30}"
        r"(?:europe|the eu\b|eea\b)",
        r"unavailable (?:for|due to) legal reasons|access.{0,60}from (?:a|your) (?:country|region)",
        r"you(?: are|.re) visiting.{0,30}from a (?:location|country|region)",
    ],
    de=r"in (?:ihrem|deinem) land.{0,20}nicht|in (?:ihrer|deiner) region.{0,20}nicht",
    fr=r"disponible dans votre (?:pays|région)",
    es=r"disponible en [st]u (?:país|región)",
    pt=r"disponível (?:em|n[oa]) (?:seu|sua) (?:país|região)",
    it=r"disponibile nel(?:la)? tu[oa] (?:paese|regione|area)",
    nl=r"niet beschikbaar in (?:uw|jouw|je) (?:land|regio)",
    ru=r"недоступ\w+ в ваш\w+ (?:регион|стран)",
    pl=r"niedostępn\w+ w twoim",
    tr=r"(?:bölgenizde|ülkenizde).{0,20}(?:kullanıla|erişile)",
    ar=r"غير متاح.{0,12}(?:منطقتك|بلدك)",
    zh=r"您所在的?(?:地区|地區|国家)",
    ja=r"お住まいの(?:地域|国)",
    th=r"(?:ประเทศ|ภูมิภาค|พื้นที่)ของ(?:คุณ|ท่าน)",
    vi=r"(?:quốc gia|khu vực) của bạn",
    id=r"di (?:negara|wilayah) anda",
    hi=r"आपके (?:देश|क्षेत्र) में",
)

# A site that is out of order.
OUTAGE = table(
    en=[
        r"(?:\bwe|\b(?:our|this) (?:web ?)?site|^(?:the )?(?:web ?)?site)\b.{0,40}"
        r"(?:scheduled|under|undergoing|down for) maintenance|we.ll be back soon|^(?:under|down for) maintenance\W*$",
        r"^(?:\d{3}\W+)?(?:internal server error|service (?:temporarily )?unavailable|bad gateway|error ?page)\W*$",
        r"error establishing a database connection",
    ],
    de=r"(?:seite|website|wir)\b.{0,40}wartungsarbeiten|wartungsarbeiten.{0,40}(?:seite|website|nicht erreichbar)"
    r"|^fehlerseite$",
    fr=r"site (?:est )?en maintenance",
    es=r"sitio (?:está )?en mantenimiento",
    ru=r"на сайте.{0,20}технические",
)

# The whole heading of a site's own small print.
LEGAL_HEADING = table(
    en=r"privacy (?:policy|notice|statement)|terms (?:of (?:use|service)|(?:and|&) conditions)|legal notice|imprint",
    de=r"impressum|datenschutz(?:erklärung|hinweise?|bestimmungen|richtlinie)?|nutzungsbedingungen|agb",
    fr=r"mentions légales|politique de confidentialité|conditions générales(?: d.utilisation| de vente)?",
    es=r"aviso (?:legal|de privacidad)|política de privacidad|términos y condiciones",
    pt=r"política de privacidade|termos de uso",
    it=r"informativa (?:sulla )?privacy|note legali",
    nl=r"privacy(?:beleid|verklaring)|algemene voorwaarden",
    sv=r"integritetspolicy",
    no=r"personvernerklæring|privatlivspolitik",
    pl=r"polityka prywatności",
    tr=r"gizlilik politikası",
    id=r"kebijakan privasi",
    ru=r"политика конфиденциальности|пользовательское соглашение",
    ar=r"سياسة الخصوصية",
    zh=r"[隐隱]私權?政策",
    ja=r"プライバシーポリシー|利用規約",
    ko=r"개인정보 ?처리방침",
)

COOKIE = table(
    en=r"cookie",
    tr=r"çerez",
    ru=r"куки",
    uk=r"кукі",
    bg=r"бисквитк",
    fi=r"eväste",
    hu=r"\bsüti",
    pl=r"ciastecz",
    hr=r"kolačić",
    sl=r"piškot",
    lt=r"slapuk",
    et=r"küpsis",
    lv=r"sīkdat",
    sv=r"\bkakor",
    no=r"informasjonskaps",
    ko=r"쿠키",
    ja=r"クッキー",
    th=r"คุกกี้",
    ar=r"تعريف الارتباط",
    he=r"עוגיות",
    hi=r"कुकी",
)

CONSENT = table(
    any=COOKIE.pattern,
    en=r"consent|privacy|personal data|our partners|tracking",
    de=r"einwilligung|zustimm|datenschutz|personenbezogen",
    fr=r"confidentialité|données personnelles|partenaires",
    es=r"privacidad|datos personales",
    pt=r"privacidade|dados pessoais",
    it=r"consenso|dati personali",
    nl=r"toestemming",
    pl=r"zgod[aęy]",
    cs=r"souhlas",
    ru=r"согласи|персональн",
    sv=r"samtyck",
    no=r"samtykke",
    fi=r"suostum|tietosuoja",
    el=r"συναιν|ιδιωτικότ|προσωπικά δεδομένα",
    hu=r"hozzájárul|adatvéd",
    tr=r"kişisel veri|gizlilik",
    id=r"persetujuan|privasi",
    vi=r"quyền riêng tư",
    zh=r"同意|隐私",
    ja=r"個人情報",
    ko=r"동의|개인정보",
    hi=r"गोपनीयता",
    th=r"ความเป็นส่วนตัว",
    ar=r"الخصوصية",
)

# A notice speaks as the site, where a news story speaks of others.
AS_THE_SITE = table(
    en=r"\b(?:we|our)\b",
    de=r"\b(?:wir|unser\w*)\b",
    fr=r"\b(?:nous|nos|notre)\b",
    es=r"\b(?:nuestr\w+|utilizamos|usamos)\b",
    pt=r"\bnoss\w+",
    it=r"\b(?:noi|nostr\w+|utilizziamo)\b",
    nl=r"\b(?:wij|onze)\b",
    sv=r"\b(?:vi|våra)\b",
    no=r"\b(?:vores|våre)\b",
    fi=r"\bkäytämme\b",
    pl=r"\b(?:nasz\w*|używamy)\b",
    cs=r"\bpoužíváme\b",
    ru=r"\b(?:мы|наш\w*)\b",
    uk=r"\bми\b",
    id=r"\bkami\b",
    tr=r"\bkullanıyoruz\b",
    zh=r"我们|我們",
    ja=r"当社|当サイト",
    ar=r"نستخدم",
    th=r"เรา",
)
