"""The shapes of secrets and personal data. In each pattern, the group `value` is what gets masked."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    alias: str
    noun: str
    plural: str


SECRET = Kind("secret", "secret", "secrets")
CHAT_TEXT = Kind("text", "piece of chat text", "pieces of chat text")
ENVIRONMENT = Kind("env", "environment value", "environment values")
PHONE = Kind("phone", "phone number", "phone numbers")
CHAT = Kind("chat", "chat id", "chat ids")
EMAIL = Kind("email", "e-mail address", "e-mail addresses")
ACCOUNT = Kind("account", "account", "accounts")
IP = Kind("ip", "IP address", "IP addresses")
USER = Kind("user", "home folder", "home folders")
HOST = Kind("host", "host name", "host names")
DEVICE = Kind("device", "device", "devices")
KINDS = (SECRET, CHAT_TEXT, ENVIRONMENT, PHONE, CHAT, EMAIL, ACCOUNT, IP, USER, HOST, DEVICE)

ALIAS = re.compile(rf"<(?:{'|'.join(kind.alias for kind in KINDS)})-\d+>")


@dataclass(frozen=True)
class Shape:
    kind: Kind
    cue: str
    """Lower-case literals, parted by |. The pattern is tried only on text that holds one."""
    pattern: str
    needs_context: bool = False
    """The value would not be recognised alone, so it is remembered and masked wherever else it occurs."""


# A word may also start after an escape that a logger left in: \n or %20.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2}))"
_IS = r"""\\{0,3}["']?[ \t]?(?:=>|[=:])[ \t]*"""
_OPEN = r"""(?:\\{0,3}["'])?"""
_WORD = r"""[^\s"'\\,;|()\[\]{}]"""
# Up to the closing quote, or the end of a line that was cut; with no quote, up to a space.
_ANY_VALUE = (
    r"""(?:(?P<escaped>\\{1,3}")|(?P<quote>["']))?"""
    r"""(?P<value>(?(escaped)(?:(?!\\{1,3}").)+|(?(quote)(?:\\.|(?!(?P=quote)).)+|"""
    r"""[^\s"'{\[](?:(?![,;)}\]"']+(?:\s|$)|[&;]\w+=|\\?",)\S)*)))"""
)
_DIGITS = "|".join("0123456789")
_UNIT_TYPES = "service|socket|timer|mount|scope|slice|target|path|device|swap|automount"
_VENDOR_PREFIXES = (
    "sk-|sk_live_|sk_test_|rk_live_|ghp_|gho_|ghu_|ghs_|ghr_|github_pat_|glpat-|xoxa-|xoxb-|xoxe-|xoxp-|xoxr-|xoxs-|"
    "xoxc-|xoxd-|xapp-|gsk_|AIza|pplx-|xai-|tskey-|AKID|LTAI|AKIA|ASIA|whsec_|dop_v1_|shpat_|GOCSPX-|pypi-AgE|dckr_pat_"
)
_SECRET_NAMES = "key|token|secret|password|passwd|passphrase|credential|pwd"
# These name a key that is no secret: a conversation's, or a setting that an error complains of.
_HARMLESS_KEYS = "".join(
    rf"(?<!{name})"
    for name in (
        *("session", "session[_ ]", "map", "idempotency", "cache", "public", "public[_ ]", "config "),
        *("unrecognized ", "unknown ", "duplicate ", "foreign ", "primary ", "sense ", "missing "),
    )
)
# After "token: " or "secret: ", these open the reason for an error.
_REASON = (
    r"(?!(?:permission|connection|signature|please|failed|unable|cannot|could|unexpected|timed|access|file|context|"
    r"error|bad|the|request|open|read|illegal|malformed|operation|input|dial|you|your|this|it)\b[ :]+\S|"
    r"(?:unauthorized|forbidden|timeout|revoked|(?-i:E[A-Z]{3,11}|\w*Error))(?:[.:,;]?(?:\s|$)))"
)
_PEOPLE = "chat|from|to|peer|sender|recipient|target|user|group|channel|guild|jid|lid|e164|phone|number|telegram"

# Order matters: wholes before their parts, such as a URL's credentials before the e-mail address that they resemble.
SHAPES = (
    Shape(SECRET, "-----begin", r"(?s)(?P<value>-----BEGIN [A-Z0-9 ]+-----.*?(?:-----END [A-Z0-9 ]+-----|\Z))"),
    Shape(ENVIRONMENT, "=", r"(?m)(?:^[ \t]*[A-Z_][A-Z0-9_]*|(?<=\n)[ \t]*[A-Za-z]\w*_\w+)=(?P<value>.+)$"),
    Shape(
        SECRET, "://", r"""://(?P<value>[^\s/:@"']{0,200}:(?!\d+/)[^\s"']{1,300}|[^\s/"']{1,300})@(?=[\w\[])""", True
    ),
    Shape(SECRET, "@tcp(|@unix(", r"(?<![^\s\"'=])(?P<value>[\w.-]+:\S+)@(?:tcp|unix)\(", True),
    Shape(SECRET, "jdbc:oracle", r"jdbc:oracle:\w+:(?P<value>\w+/[^\s@]+)@", True),
    Shape(SECRET, ";", r"(?i)(?<=;) ?(?:password|pwd)=(?!/)(?P<value>[^;\n\"']+);", True),
    Shape(SECRET, "pwd=", rf"(?i)(?<=;) ?pwd=(?!/){_ANY_VALUE}", True),
    Shape(SECRET, "identified by|password '", r"(?i)(?:identified by|password) '(?P<value>[^']+)'", True),
    Shape(SECRET, "</", rf"(?i)<\w*(?:{_SECRET_NAMES})>(?P<value>[^<]+)</", True),
    Shape(
        SECRET,
        "mysql|mariadb|sshpass|redis-cli",
        rf"(?:(?:mysql|mariadb)\w* [^\n;|]{{0,200}}?(?<= )-p|sshpass -p ?|"
        rf"redis-cli [^\n;|]{{0,200}}?(?<= )-a ){_ANY_VALUE}",
        True,
    ),
    Shape(SECRET, "hooks", r"(?:hooks\.slack\.com/\w+|/api/webhooks)/(?P<value>[\w/-]{16,})"),
    Shape(SECRET, "cookie", rf"(?i)cookie{_IS}{_OPEN}(?P<value>[\w.-]+=[^\s\"';]*(?:; ?[\w.-]+=[^\s\"';]*)*)"),
    Shape(
        SECRET,
        "authorization",
        rf"(?i)authorization{_IS}{_OPEN}(?:(?:basic|bearer|bot|digest|token) +)?+(?P<value>{_WORD}+)",
        True,
    ),
    Shape(
        SECRET, "bearer", rf"(?i){_START}bearer(?: +|%20)(?!(?:token|auth[a-z]*)\b(?![-.]\w))(?P<value>{_WORD}+)", True
    ),
    Shape(SECRET, _VENDOR_PREFIXES.lower(), rf"{_START}(?P<value>(?:{_VENDOR_PREFIXES})[\w…*-]{{6,}})"),
    Shape(SECRET, "npm_|hf_|r8_", rf"{_START}(?P<value>(?:npm|hf|r8)_(?:[A-Za-z0-9]{{10,}}|\w{{0,3}}…\w{{4}})[\w-]*)"),
    Shape(SECRET, "ya29.|hvs.|sg.", rf"{_START}(?P<value>(?:ya29|hvs|SG)\.[\w.-]{{12,}})"),
    Shape(SECRET, "eyj", rf"{_START}(?P<value>eyJ[\w-]{{8,500}}+\.[\w.-]{{8,}})"),
    Shape(
        SECRET,
        "sess|sid=",
        r"(?i)(?:\b(?:j|php|asp\.net_)sess(?:ion)?id|\b(?-i:sessionid)|\.sid)=(?P<value>[\w%.-]{8,}+)",
        True,
    ),
    Shape(
        SECRET,
        "pass=|psk|pin=|otp|auth|pairing",
        r"(?i)(?:\b(?:psk|pin|otp)=|\bpass=(?!\d{1,3}\b)|(?:\"auth\"|x-auth): ?\"?(?=[\w+/]{8})|"
        r"pairing code:? (?-i:(?=[A-Z\d]{6})))"
        rf"(?P<value>{_WORD}+)",
        True,
    ),
    Shape(SECRET, "3|4|5|6", r"(?<![\w.:=-])(?<!\d )(?P<value>[3-6]\d{3}(?:[ -]\d{4}){3})(?![\w-]| \d)"),
    Shape(SECRET, ":|%3a", r"(?:(?<=bot)|(?<![\w.-]))(?P<value>\d{6,}+(?::|%3[Aa])[\w-]{20,})"),
    Shape(SECRET, "/bot", r"/bot(?P<value>\d{3,}[\w:-]*…[\w-]+)"),
    Shape(
        SECRET,
        "?|&",
        r"(?i)[?&](?:[\w-]{0,40}(?:key|token|secret|sig|signature|credential|auth|pass|password)|code|jwt|session)="
        r"""(?P<value>[^\s&#"'\\)]+)""",
        True,
    ),
    Shape(
        SECRET, "--", rf"(?i)--[\w-]{{0,40}}?(?:{_HARMLESS_KEYS}(?:{_SECRET_NAMES}))(?: \| | +)(?!-){_ANY_VALUE}", True
    ),
    Shape(
        SECRET,
        "card|cvc|cvv|security",
        rf"(?i)(?:card[_ -]?(?:number|no|cvc|cvv)|\bcv[cv]2?|security[_-]?code){_IS}{_OPEN}(?P<value>\d(?:[ -]?\d)+)",
    ),
    Shape(
        SECRET,
        f"{_SECRET_NAMES}|pass",
        rf"(?i)(?:(?=key){_HARMLESS_KEYS}key|token|secret|passw(?:or)?d|passphrase|credentials?|[_.]p(?:ass|wd))"
        rf"{_IS}(?:(?<![ ])|{_REASON}){_ANY_VALUE}",
        True,
    ),
    Shape(
        SECRET,
        "key |token |secret |password ",
        rf"(?i)(?:(?=key){_HARMLESS_KEYS}key|token|secret|password)(?: (?:provided|is|was):?)? {_OPEN}"
        r"(?=[a-z_-]*+\d)(?=[\d_-]*+[a-z])(?P<value>[\w+/-]{8,}+=*)(?![.:]\w)",
        True,
    ),
    Shape(SECRET, " -u | --user", rf" (?:-u |--user[ =]){_OPEN}(?P<value>[\w.@-]+:[^\s\"']+)", True),
    # The secret half of an AWS key: 40 characters of base64, which a path never mixes so.
    Shape(
        SECRET,
        "/|+",
        r"(?<![\w/+.~-])(?=[A-Za-z\d/+]{40}(?![\w/+.-]))(?=[^a-z]*+[a-z])(?=(?:[a-z\d/+]*+[A-Z]){8})(?P<value>\S{40})",
    ),
    Shape(
        SECRET,
        _DIGITS,
        r"(?<![\w-])(?=[\w-]{32})(?=[\w-]*?[A-Za-z0-9]{20})(?=[\w-]*?[a-z])(?=[\w-]*?[A-Z])(?=(?:[A-Za-z_-]*+\d){3})"
        r"(?P<value>[\w-]+(?:\.[\w-]{6}\.[\w-]{25,})?)",
    ),
    Shape(PHONE, "@s.whatsapp.net|@c.us", r"(?<!\d)(?P<value>\d{5,}+)(?::\d+)?@(?:s\.whatsapp\.net|c\.us)", True),
    Shape(
        CHAT,
        "@g.us|lid|@broadcast|@newsletter",
        r"(?<!\d)(?P<value>\d{5,}+(?:-\d+)?)(?::\d+)?@(?:g\.us|(?:hosted\.)?lid|broadcast|newsletter)\b",
        True,
    ),
    Shape(
        EMAIL,
        "@|%40",
        r"(?<![\w.+-])(?<!>:)(?P<value>[\w.+-]{1,64}(?:@|%40)(?:[\w-]{1,63}\.){1,8}"
        rf"(?!(?:{_UNIT_TYPES})\b)[^\W\d_]{{2,}})(?![\w-]|\.\w)",
    ),
    Shape(
        PHONE, "+|%2b", r"(?<!\d)(?P<value>(?:\+|%2[Bb])[1-9](?:\d{6,14}|(?:[ .()-]{0,2}\d){7,13}))(?![\d:]\d)", True
    ),
    Shape(
        CHAT,
        ":direct:|:dm:|:group:|:channel:|:thread:|:topic:|:room:|user:",
        r"(?:(?<=\w):(?:direct|dm|group|channel|room)|:(?:thread|topic)|(?<=\w)[:-]user):"
        rf"(?P<value>(?:(?!:(?:thread|topic):|[:.](?:\s|$)){_WORD})+)",
        True,
    ),
    Shape(
        CHAT,
        "id",
        rf"(?i)(?:chat|sender|peer|user|group|guild|room|recipient)[_ ]?id{_IS}{_OPEN}(?P<value>{_WORD}+)",
        True,
    ),
    Shape(
        CHAT,
        f"{_PEOPLE}|slash",
        rf"(?i)(?:(?:{_PEOPLE}|slash)(?:_?id)?{_IS}|"
        r"\b(?:chat|user|group|sender|message|(?:message|reply|sent) (?:from|to)) )"
        rf"{_OPEN}(?P<value>-?\d{{5,}}+)(?![\w-]|\.\d)",
        True,
    ),
    Shape(CHAT, ":", r"(?<=[a-z]):(?P<value>-?\d{10,}+)(?![\w-]|\.\d)", True),
    Shape(CHAT, "chat", rf"(?i)\bchat={_OPEN}(?P<value>{_WORD}+)", True),
    Shape(CHAT, "ou_|oc_|on_", rf"{_START}(?P<value>o[ucn]_[0-9a-z]{{24,}})"),
    Shape(
        CHAT, "channel=|user=|team=", r"\b(?:channel|user|team)=(?P<value>[CDGTUW](?=[A-Z]*\d)[A-Z\d]{8,11})\b", True
    ),
    Shape(ACCOUNT, 'target "|recipient "|contact "', r'(?:target|recipient|contact) "(?P<value>[^"]+)"', True),
    Shape(ACCOUNT, "org-", rf"{_START}(?P<value>org-(?=[a-z]*[A-Z\d])[A-Za-z\d]{{10,}})"),
    Shape(ACCOUNT, "name", rf"(?i)(?:user|push|sender|display|first|last|full)_?name{_IS}{_ANY_VALUE}", True),
    Shape(
        ACCOUNT,
        "user |password for |publickey for |(uid=",
        r"(?:(?:[Ii]nvalid|authenticating|(?:opened|closed|failed) for) user \"?|"
        r"(?:password|publickey) for (?!invalid )|"
        r"by (?=[\w.-]+\(uid=))(?!root\b)(?P<value>[\w.-]++)(?= from| by| \d|\(uid=|\"|$)",
        True,
    ),
    Shape(ACCOUNT, "profile ", r"Profile (?P<value>\S+) (?:timed out|failed|hit|is|was)\b", True),
    Shape(ACCOUNT, "profile", rf"(?i)profile(?:_?id)?(?:=|\\?\":\s?){_OPEN}(?!sha256:)(?P<value>{_WORD}+)", True),
    Shape(ACCOUNT, "@", r"(?<![\w/>.+-])(?P<value>@[A-Za-z][\w.-]{2,}+(?::[\w-]+(?:\.[\w-]+)+)?)(?![/+])", True),
    Shape(DEVICE, ":", r"(?i)(?<![\w:])(?P<value>[0-9a-f]{2}(?::[0-9a-f]{2}){5,})(?![\w:])"),
    Shape(
        IP,
        ":",
        r"(?i)(?<![\w.])(?<![0-9a-f:]:)(?=[0-9a-f:]{0,9}\d|[0-9a-f]{4}:[0-9a-f]{4}:)"
        r"(?P<value>(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}|"
        r"(?:[0-9a-f]{1,4}(?::[0-9a-f]{1,4}){0,6})?::(?:[0-9a-f]{1,4}(?::[0-9a-f]{1,4}){0,6})?)(?!\w|[.:]\d)",
    ),
    Shape(
        IP,
        ".",
        rf"{_START}(?<!\d\.)(?<![Vv]ersion )(?P<value>(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){{3}}\d{{1,3}})(?!\w|\.\d)",
    ),
    Shape(USER, "users", r"""(?i)[a-z]:?[\\/]+Users[\\/]+(?P<value>[\w.-]+(?: [\w.-]+)+)(?=[\\/])""", True),
    Shape(USER, "/home/|users", r"(?:/home/|/Users/|(?i:\\Users)\\+)(?P<value>[\w@-]+(?:\.[\w@-]+)*)", True),
    Shape(DEVICE, "ua=|agent", r"(?i)(?:\bua=|user-?agent\\?\"?[=:] ?\\?\"?)(?P<value>(?:(?! \w+=|\\?\").)+)"),
    Shape(
        DEVICE,
        "device",
        rf"(?i)device(?:_?id)?(?:=|\\?\":\s?){_OPEN}"
        rf"(?!/dev/|(?:[shv]d[a-z]|xvd[a-z]|nvme\d|mmcblk\d|dm-\d|md\d|loop\d)[\dnp]*\b)(?P<value>{_WORD}+)",
        True,
    ),
    Shape(HOST, ".ts.net", r"(?<![\w.-])(?P<value>[\w.-]+)\.ts\.net\b", True),
    Shape(
        HOST,
        "remote|peer|fwd|origin|host",
        rf"(?i)\b(?:remote|peer|fwd|origin|r?host(?:name)?)(?:=|\\?\":\s?){_OPEN}(?:[a-z-]+://)?+"
        r"(?P<value>\w[\w.-]*+(?:/a\b)?)(?!:[:a-f])",
        True,
    ),
)

# Values that identify nobody, and that an error needs in order to be read.
HARMLESS = re.compile(
    r"(?i)\W*|n/a|none|null|nil|undefined|unknown|true|false|missing|expired|invalid|required|empty|unset|not|no|"
    r"default|redacted|<redacted>|\[redacted\]|localhost|127(?:\.\d+){3}|0\.0\.0\.0|::1?|::ffff:127(?:\.\d+){3}"
)
