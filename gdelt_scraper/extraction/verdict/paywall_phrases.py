"""What paywalls say, in many languages. `gates.py` decides where on a page a phrase counts."""

import re

from gdelt_scraper.extraction.verdict.phrases import table

# How much of the story is left. Each # stands for a number.
_REMAINING = table(
    en=r"#(?:%|words|characters) (?:\w+ ){0,4}(?:remain|left|to go)|you(?:.ve| have) (?:only )?read #%"
    r"|remaining:? #(?:%|words|characters)|#(?:more )?words (?:more )?in this (?:article|story)",
    de=r"noch #(?:%|prozent|wörter|zeichen) (?:\w+ ){0,3}(?:artikel|text|beitrag|lesen)"
    r"|#% des (?:artikel|text)\w* gelesen",
    fr=r"(?:vous|te) reste #%|#% (?:de (?:cet |l.)article|à (?:lire|découvrir))",
    es=r"(?:queda|falta|has leído)n? (?:por leer )?(?:el |un )?#(?:%|palabras) (?:de(?:l| este) artículo|por leer)",
    pt=r"(?:faltam?|restam?|leu) #% (?:d(?:o|este) (?:artigo|texto)|para ler)",
    it=r"(?:resta|rimane|hai letto) (?:ancora )?(?:il |l.)#% d\w+.(?:questo )?articolo",
    nl=r"nog #(?:%|woorden) (?:van (?:dit|het) artikel|te lezen)",
    pl=r"(?:pozostało|zostało|przeczytał\w+) (?:jeszcze |tylko )?#% (?:\w+ )?(?:artykułu|tekstu|treści)",
    cs=r"zbývá (?:vám )?(?:ještě |dočíst )*#% (?:článku|textu)",
    sk=r"zostáva (?:vám )?(?:ešte )?#% (?:článku|na dočítanie)",
    ru=r"прочитали #% (?:статьи|текста|материала)",
    ja=r"残り[:：]? ?#(?:文字|字)",
    zh=r"(?:剩[余餘下]|[还還]有)#(?:%|字)(?:的?[内內]容|未[读讀]|\W*$)|本文共计#字",
    ko=r"남은 (?:분량|내용|글자)\D{0,4}#",
)
REMAINING = re.compile(_REMAINING.pattern.replace("#", r"\d[\d.,]* ?"))

# That this very story is held back.
GATE = table(
    en=[
        r"(?:^|\b(?:this|the full|the rest of th\w+) (?:\w+ )?(?:article|story|post|content)\b.{0,12})"
        r"(?:only|exclusively|reserved|available|exclusive|restricted) (?:\w+ )?(?:to|for) (?:\w+ ){0,2}"
        r"(?:subscribers|members|users)\b",
        r"\bth\w+ (?:article|story|post|content) is (?:only )?for (?:\w+ ){0,4}(?:members|subscribers)",
        r"^(?:please )?(?:subscribe|sign in|log ?in|register)\b.{0,40}to (?:continue|read|view)\W*$",
        r"^to read the full (?:story|article)$|reached your.{0,30}limit",
        r"unlock (?:this|the full) (?:article|story|post)",
        r"(?:^|this is an? |is |for )subscribers?.only|subscription (?:is )?required|your last free (?:article|story)",
        r"(?:want|like) to (?:keep reading|continue reading|read (?:on|more|the rest|the full \w+))\?",
    ],
    de=r"(?:nur|exklusiv) für (?:\w+.)?abonn|(?:möchten|wollen)(?: sie)? (?:\w+ ){0,3}weiterlesen|weiterlesen mit"
    r"|artikel freischalten",
    fr=r"(?:article|contenu|suite|^)(?: \w+){0,2} ?réservée? (?:aux|à nos) (?:abonnés|membres|inscrits)"
    r"|(?:pour|et|voulez|souhaitez) lire la suite|débloque[rz] (?:cet |l.)article",
    es=r"(?:para|quieres?) (?:seguir|continuar) leyendo|(?:exclusivo|solo|sólo) para (?:suscriptores|socios|abonados)",
    pt=r"(?:para|quer) continuar (?:a ler|lendo)|(?:exclusiv|reservad)[oa] (?:para|a) (?:assinantes|subscritores)",
    it=r"(?:riservat|esclusiv)\w (?:agli|per gli|ai nostri) abbonati|(?:per|vuoi) continuare a leggere",
    nl=r"verder te lezen|verder lezen\?|(?:alleen|exclusief) voor abonnees",
    sv=r"fortsätta läsa|(?:endast|bara|exklusivt) för (?:våra )?prenumeranter|lås upp artikeln",
    no=r"(?:kun for|forbeholdt) (?:våre |vores )?abonnenter|for (?:å lese|at læse) (?:videre|hele|denne|saken)",
    fi=r"(?:vain|on) tilaajille|haluatko lukea koko",
    et=r"ainult tellijatele|edasi lugemiseks",
    pl=r"czytać dalej|(?:tylko|wyłącznie) dla (?:prenumerator|subskrybent)",
    cs=r"(?:jen|pouze) pro předplatitele",
    sk=r"(?:len|iba) pre predplatiteľov",
    hr=r"(?:samo|isključivo) (?:za )?pretplatni",
    hu=r"csak előfizető",
    ro=r"(?:doar|exclusiv) (?:pentru )?abonaț",
    el=r"μόνο (?:για|σε) συνδρομητ",
    ru=r"только (?:для подписчиков|подписчикам|по подписке)|чтобы (?:продолжить чтение|дочитать)",
    uk=r"(?:лише|тільки) для передплатників|щоб (?:продовжити читання|дочитати)",
    bg=r"само за абонати",
    tr=r"okumaya devam etmek için|abonelere özel",
    id=r"khusus (?:untuk )?pelanggan",
    vi=r"dành (?:riêng )?cho (?:thành viên|hội viên) trả phí",
    ar=r"لمتابعة القراءة|للمشتركين",
    fa=r"(?:ویژه|مخصوص) مشترک",
    he=r"למנויים בלבד",
    hi=r"सब्सक्राइबर्स के लिए",
    th=r"เฉพาะสมาชิก",
    ja=r"有料会員|会員限定|続きを読むに|有料記事です|続きをお読み",
    zh=r"付[费費](?:[阅閱][读讀]|[内內]容)|(?:[会會][员員]|[订訂][户戶])(?:[专專][享属屬]|限定)",
    ko=r"유료 ?회원|구독자 전용|회원 전용",
)

# With a word of ACCESS it makes a gate. On a link to another site, it leads to a partner's original.
READ_ON = table(
    en=r"(?:continue|keep) reading|read on\b|read the rest|(?:read|view|get|access) (?:the |this )?"
    r"(?:(?:full|whole|entire|complete) (?:story|article|post|text))"
    r"|to (?:read|view|access) this (?:\w+ )?(?:article|story|post|content)"
    r"|free to read",
    de=r"weiter(?:zu)?lesen|lesen sie weiter|(?:ganzen|vollständigen|kompletten) (?:artikel|text|beitrag)"
    r"|(?:artikel|beitrag) (?:\w+ )?zu lesen",
    fr=r"lire la suite|(?:lire|accéder à) (?:cet |l.)article|intégralité de (?:cet |l.)article"
    r"|(?:continue|poursuiv)\w+ (?:à lire|(?:la|votre) lecture)|article (?:complet|en entier)",
    es=r"(?:seguir|sigue|siga|contin[uú]\w+) leyendo|(?:artículo|nota|noticia) complet[oa]"
    r"|(?:leer|acceder a) est[ea] (?:artículo|nota|noticia|contenido)",
    pt=r"continu\w+ (?:a ler|lendo)|(?:artigo|matéria|notícia) (?:complet[oa]|na íntegra)"
    r"|ler est[ea] (?:artigo|matéria)",
    it=r"continua(?:re)? a leggere|articolo completo|legg\w+ (?:tutto|questo articolo|l.articolo)",
    nl=r"lees verder|verder (?:te )?lezen|(?:hele|volledige) artikel|dit artikel (?:\w+ )?(?:te )?lezen",
    sv=r"läsa? (?:vidare|hela)",
    no=r"l[eæ]se? (?:videre|hele)",
    fi=r"jatka lukemista|lue koko",
    pl=r"czytaj dalej|cały artykuł|dalszy ciąg",
    cs=r"dočíst|dočítať|celý člán[eo]k",
    hr=r"nastavi\w* (?:sa? )?čita|nastavak čitanja",
    hu=r"tovább ?olvas|teljes cikk",
    ro=r"cit\w+ (?:mai departe|în continuare|tot articolul)",
    el=r"διαβάσε?τε (?:τη συνέχεια|ολόκληρο)",
    ru=r"читать (?:далее|дальше|полностью)|полн\w+ (?:текст|верси)|прочитать (?:эт\w+ )?(?:статью|материал)",
    uk=r"читати (?:далі|повністю)",
    tr=r"devamını oku|haberin (?:devamı|tamamı)",
    id=r"(?:lanjut\w*|terus\w*) (?:mem)?baca|baca selengkapnya|(?:akses|membaca) (?:\w+ )?artikel ini",
    vi=r"đọc tiếp",
    ar=r"(?:[أإ]كما?ل|تابع|مواصلة) (?:ال)?قراءة|(?:المقال|الخبر) كامل",
    fa=r"ادامه (?:مطلب|خبر)",
    he=r"המשך (?:ה)?קריאה|להמשיך לקרוא|לכתבה המלאה",
    hi=r"आगे पढ़|पूर[ीा] (?:खबर|ख़बर|लेख) पढ़",
    bn=r"বাকি অংশ পড়",
    th=r"อ่านต่อ",
    ja=r"続きを(?:読|見)|全文を(?:読|表示)",
    zh=r"[继繼][续續][阅閱][读讀]|(?:[阅閱][读讀]|查看|解[锁鎖])全文",
    ko=r"계속 읽|전문 ?보기",
)

# Subscribing, logging in or registering. A newsletter's box says so too.
ACCESS = table(
    en=r"subscri|\b(?:sign|log) ?(?:in|up)\b|\bregister\b"
    r"|membership|(?:become|are) a (?:\w+ )?member|free (?:account|trial)|upgrade",
    de=r"\babo\b|abonn|anmelden|einloggen|registrier",
    fr=r"connect(?:ez|er)\b|inscrivez",
    es=r"su[b]?scr[ií]|inici\w+ sesión|regístr",
    pt=r"\bassin(?:e|ante|atura)",
    it=r"abbona|\baccedi\b",
    nl=r"inloggen|account aan",
    sv=r"prenumer|logga? inn?\b",
    fi=r"\btila(?:a|us)|kirjaudu",
    pl=r"subskry|zaloguj",
    cs=r"p[řr]edplat",
    hr=r"pretplat",
    hu=r"előfizet",
    ro=r"abon(?:eaz|ament)",
    el=r"συνδρομ",
    ru=r"подпис[кч]|подпишит|войдите",
    uk=r"передплат",
    tr=r"\babone|giriş yap",
    id=r"langganan",
    vi=r"đăng (?:nhập|ký)",
    ar=r"اشتر[ا]?ك|تسجيل الدخول",
    fa=r"اشتراک (?:بخر|تهیه)|خرید اشتراک",
    he=r"מנוי|מינוי",
    hi=r"सब्सक्र|लॉग ?इन",
    bn=r"সাবস্ক্র",
    th=r"สมัครสมาชิก",
    ja=r"購読|会員登録|ログイン",
    zh=r"[订訂][阅閱]|登[录錄入]",
    ko=r"구독|로그인",
)

# Appeals beside whole articles say this too, so it counts for less than a gate.
APPEAL = table(
    en=r"already (?:an? (?:\w+ )?(?:subscriber|member)|subscribed|registered|have an? (?:account|subscription))"
    r"|for (?:full|unlimited) access",
    de=r"(?:bereits|schon) (?:\w+.)?(?:abonn?ent|ein (?:\w+.)?abo)",
    fr=r"déjà (?:abonné|inscrit|un compte)|êtes abonné",
    es=r"ya (?:eres|soy|es|sos) (?:suscriptor|socio)|ya tienes (?:una )?(?:cuenta|suscripción)",
    pt=r"já (?:é|sou) assinante",
    it=r"già (?:abbonato|un abbonamento)",
    nl=r"al (?:abonnee|een abonnement)",
    sv=r"redan (?:prenumerant|kund)",
    no=r"allerede abonnent",
    fi=r"oletko jo tilaaja",
    pl=r"masz już (?:subs|pren)",
    cs=r"(?:již|už) (?:máte )?p[řr]edplat",
    hu=r"már előfizető",
    el=r"ήδη συνδρομητ",
    ru=r"уже (?:подписаны|подписчик|есть подписка)",
    tr=r"zaten abone",
    id=r"sudah berlangganan",
    he=r"כבר מנוי",
    ja=r"会員の方は",
    zh=r"已[经經]?是(?:[会會][员員]|[订訂][户戶])",
)

# What else a site may keep for its subscribers.
COMMENTS_OR_NEWSLETTER = table(
    en=r"\bcomment|newsletter|the (?:discussion|conversation)|inbox|youtube|telegram|whatsapp|podcast",
    de=r"komment|diskussion|diskutier",
    fr=r"contributions|réagir",
    es=r"coment|boletín",
    nl=r"reacties|reageren|nieuwsbrief",
    pl=r"koment",
    hu=r"hozzászól",
    el=r"σχ[οό]λι",
    ru=r"комм?ент",
    tr=r"yorum",
    vi=r"bình luận",
    ar=r"تعليق",
    he=r"תגוב",
    ja=r"コメント",
    zh=r"[评評][论論]|留言",
    ko=r"댓글",
)

PRICE = re.compile(
    r"(?:[$€£¥₹₽₺₩₦฿]|\b(?:[kt]?sh|rs|rp|chf|r))\.?\s?\d"
    r"|\d\s?(?:[$€£¥₹₽₺₩₫円元원]|(?:eur|euro\w*|usd|chf|kr|zł|kč|ft|forint\w*|руб|грн|tl|lei|ευρώ)\b|रुपये|บาท)"
)


def gate_words(text: str) -> list[str]:
    """Those parts of a lower-case text which say that a story is held back."""
    if words := GATE.findall(text):
        return words
    read_on = READ_ON.search(text)
    access = read_on and ACCESS.search(text)
    return [text[min(read_on.start(), access.start()) : max(read_on.end(), access.end())]] if read_on and access else []
