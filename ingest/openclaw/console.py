"""The gateway's console lines: how to know them, which go on over several lines, and how grave they are."""

import polars as pl

from ..continuations import AT_ONCE, OPENED_AT, Block
from ..levels import LEVEL

PROGRAM = "openclaw"
NAMES = "openclaw|clawdbot|moltbot|tinkerclaw"
UNIT = rf"^(?:{NAMES})(?:-(?:[a-z0-9-]+-)?gateway[a-z0-9_-]*)?(?:@[^.]+)?\.service$"
DESCRIPTION = r"^(?:OpenClaw|Clawdbot|Moltbot) Gateway"
CHANNELS = (
    "a2a bluebubbles buzz clickclack dingtalk discord feishu googlechat imessage irc line matrix mattermost msteams "
    "nextcloud-talk nostr qqbot raft reef signal slack sms synology-chat telegram tlon twitch webchat wechat wecom "
    "whatsapp yuanbao zalo zaloclawbot zalouser"
).split()
SUBSYSTEM = (
    r"(?:(?:agents?|gateway|channels|model-fallback|auto-reply|browser|diagnostics)/[a-z0-9/-]+|gateway|ws|diagnostic"
    r"|plugins|tools|reload|heartbeat|health-monitor|fetch-timeout|provider-transport-fetch|chat-deliver"
    r"|main-session-restart-recovery|session-write-lock|llm-idle-timeout|idle-timeout-diag|context-overflow-[a-z-]+"
    rf"|compaction-diag|wa-[a-z]+|DELIVERY-DICHOTOMY|(?:{NAMES})[a-z-]*|telegram|whatsapp|discord|slack|feishu)"
)
"""Loggers that other programs are unlikely to have."""
_UNPREFIXED = (
    r"(?:⚠️ )?(?:Embedded agent|Agent|Followup agent) failed before reply|Gateway (?:failed to start|start blocked)"
    r"|Auto-compaction failed|OpenClaw config is invalid|Config invalid$|Invalid config at |All models failed"
    r"|embedded[ _]run[ _]|model fallback |lane (?:task error|wait exceeded)|(?:stuck|stalled) session: |⇄ res "
    r"|FailoverError: |WhatsApp (?:Web|session) |context overflow detected"
)
OWN_WORDS = rf"^(?:\[{SUBSYSTEM}\]|{_UNPREFIXED})"

_TEXT = pl.col("text")
_OF_GATEWAY = pl.col("program").eq_missing(PROGRAM)
_STAMPED = pl.col("stamp").is_not_null()
_QUOTED = r" (?:result_text|preview|bodyHead|body|text|raw_params)="


def _is(pattern: str) -> pl.Expr:
    return _TEXT.str.contains(pattern)


def is_evident() -> pl.Expr:
    """Whether a line shows by itself that it is the gateway's."""
    identifier = pl.col("identifier")
    # A program with a name of its own may have a `[gateway]` too, but hardly behind this stamp.
    could_be = identifier.is_null() | identifier.is_in(["node", "bun", "npm", "pnpm", "env", "sh", "bash"]) | _STAMPED
    return (
        pl.col("stated_level").is_not_null()
        | pl.when(could_be).then(_TEXT).str.contains(OWN_WORDS)
        | (pl.col("stamp").is_null() & (identifier.str.contains(rf"^(?:{NAMES})") | pl.col("unit").str.contains(UNIT)))
        | identifier.str.starts_with(PROGRAM)
    ).fill_null(False)


def own_words(text: pl.Expr) -> pl.Expr:
    """The text up to where it starts to quote a chat."""
    return pl.coalesce(
        pl.when(_OF_GATEWAY & text.str.contains(_QUOTED)).then(text).str.replace(rf"(?s){_QUOTED}.*", ""), text
    )


def template_level(text: pl.Expr) -> pl.Expr:
    """The level of the templates whose words do not give it away, or give the wrong one."""
    warning = (
        r"⇄ res ✗|\[llm-idle-timeout\]|embedded run (?:failover decision|timeout)|model fallback (?:decision|chain)"
        r"|incomplete turn detected|empty response detected|\[context-overflow-|context overflow |claude silent for"
        r"|auth profile failure state|transient (?:same-model )?retry|Web connection closed|getUpdates conflict"
        r"|Polling stall detected|channel exited|marked [0-9]+ interrupted|memory pressure|\[model-fetch\] response"
    )
    is_warning = pl.when(_OF_GATEWAY).then(text).str.contains(warning)
    return pl.when(is_warning).then(pl.lit("warning", LEVEL))


# The gateway stamps only the first line of a message, but some of its messages go to stderr with no stamp at all.
_STANDS_ALONE = _is(
    rf"^(?:\[[A-Za-z][A-Za-z0-9/:_. -]*\]|{_UNPREFIXED}|FATAL ERROR|<--- |\(node:[0-9]+\)|Invalid |Port [0-9]+ is"
    r"|[A-Z][A-Za-z -]{0,40} failed|[◇◆┌]|node:[a-z]|file://|\{\"(?:0|ts|time|type)\":)"
)
_LOOSE = ~_STAMPED & pl.col("stated_level").is_null() & ~_STANDS_ALONE
_CONFIG = r"Invalid config at |^Config invalid|config is invalid"
_CONFIG_DETAIL = r"^(?:File: |Problem:|Run[: ]|Fix|[ ]*[-×] |[a-z<][^ ]*: )"
_REPLY = _TEXT.str.extract(r" result_text=(.*)")
_REPLY_LENGTH = _TEXT.str.extract(r" final_text_len=([0-9]{1,9}) ").cast(pl.Int64)
_QUOTES_MORE = _TEXT.str.contains(" result_text=", literal=True) & (
    _REPLY.str.len_chars() + 1 < _REPLY_LENGTH
).fill_null(True)
_WRAPPED = _OF_GATEWAY & pl.col("pid").is_null()

BLOCKS = (
    Block(_OF_GATEWAY & _STAMPED, holds=_LOOSE & AT_ONCE & ~_is("^[A-Z]")),
    Block(_OF_GATEWAY & _STAMPED & _is(r"[Ee]rror|failed|detail=|stderr|FULL env"), holds=_LOOSE & AT_ONCE),
    Block(_OF_GATEWAY & _is(r"[:,{\[]$"), closes=_LOOSE),
    Block(_is(_CONFIG), holds=_LOOSE & _is(_CONFIG_DETAIL)),
    Block(_OF_GATEWAY & _is(r"^Port [0-9]+ is already in use"), holds=_is("^- ")),
    # A reply may quote any log line, stamp and all. Such a stamp is older than the reply's.
    Block(_OF_GATEWAY & _STAMPED & _QUOTES_MORE, holds=AT_ONCE & (~_STAMPED | (pl.col("stamp") < OPENED_AT))),
    Block(_OF_GATEWAY & ~_STAMPED & _QUOTES_MORE, holds=_LOOSE & AT_ONCE),
    Block(_WRAPPED & _is(r"=[^ ]* *$"), holds=_LOOSE & _is(r"^[a-z][A-Za-z]*=")),
    Block(_WRAPPED & _is(r'="[^"]*$'), holds=_LOOSE & _is(r'^[a-z][^"]*$'), closes=_LOOSE & _is(r'^[^"]*"[^"]*$')),
)
HINT = _OF_GATEWAY & (~_STAMPED | _TEXT.str.contains(" result_text=", literal=True))
"""A process with no such line has none of these messages."""
