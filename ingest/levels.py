"""How grave an event is, from what it says and from its journal priority."""

import polars as pl

from ..store.scope import LEVELS

LEVEL = pl.Enum(LEVELS)

_NAMES = {
    "debug": "trace debug dbg",
    "info": "info inf notice",
    "warning": "warn warning wrn",
    "error": "err error",
    "critical": "crit critical fatal ftl alert emerg panic",
}
LEVEL_OF_NAME = {name: level for level, names in _NAMES.items() for name in names.split()}
_NAME = "|".join(sorted(LEVEL_OF_NAME, key=len, reverse=True))
LEVEL_NAME = rf"(?i-u:{_NAME})"

# A level that the program states: `WARN x`, `error: x`, `[info] x`, `level=warn`, `"level":"warn"`.
_STATED = (
    rf"^(?:[^ \n]+ +){{0,3}}?[\[<(]({LEVEL_NAME}) ?[\]>)]"
    rf"|^(?:[^ a-z\n]+ +|\[[^\]\n]*\] +){{0,3}}? *({_NAME.upper()})(?:[ :]|$)"
    rf"|^({LEVEL_NAME}):"
    rf'|(?:^|[ {{,])"?(?:level|severity|lvl)"?[=:] ?"?({LEVEL_NAME})(?-u:\b)'
)
_CRITICAL = (
    r"fatal|panic|segfault|out of memory|dumped core|core[ -]dump|uncaught exception|unhandled promise rejection"
)
_ERROR = (
    r"errors?|exception|traceback|fail(?:s|ed|ing|ures?)?|timed out|denied|refused|unable to|cannot|can't|could not"
    r"|couldn't|invalid|crashed|corrupt(?:ed|ion)?|no space left|code=killed|blocked for more than"
)
_WARNING = r"warn(?:ings?)?|deprecated|retrying|unauthorized|exceeded|stalled|stuck|suppressed"
_ERROR_NAME = r"[a-z](?:Error|Exception)(?::| \[|$)|[iI]s_?[eE]rror=true"

# Where such a word reports health or is part of a name: `0 errors`, `error=null`, `onError=`, `/var/log/error.log`.
_TROUBLE = r"(?:errors?|err|fail(?:ed|ures?)|warnings?|exceptions?|fatal|denied|refused|stuck|invalid)"
_HARMLESS = (
    rf"(?i-u:\b(?:0|no|zero|without|non)[ -]{_TROUBLE}\b"
    rf'|{_TROUBLE}"? ?[=:] ?(?:(?:0|false|null|none|nil|undefined|no)(?:$|[ ,;)}}\]\n])|""|\[\]|<nil>))'
    r"|/[A-Za-z0-9_./?=&%-]+|[A-Za-z0-9_@-]+\.(?:service|target|timer|log|html|js|py)(?-u:\b)"
)
_ANY_WORD = (
    r"(?i-u:err|exception|traceback|fail|timed out|denied|refused|unable|cannot|can't|could|invalid|crash|corrupt|no space"
    r"|killed|blocked|fatal|panic|segfault|out of mem|dump|unhandled|warn|deprec|retrying|unauth|exceeded|stalled"
    r"|stuck|suppressed|info|debug|trace|notice|crit|alert|emerg)|INF|DBG|WRN|FTL"
)


def _has_word(text: pl.Expr, words: str) -> pl.Expr:
    return text.str.contains(rf"(?i-u:\b(?:{words}))(?:$|[^0-9A-Za-z_-])")


def named_level(name: pl.Expr) -> pl.Expr:
    return name.str.to_lowercase().replace_strict(LEVEL_OF_NAME, default=None, return_dtype=LEVEL)


def with_level(events: pl.LazyFrame, text: pl.Expr) -> pl.LazyFrame:
    """Add `level`. One that the program states, here or in `stated_level`, outranks the priority and any word."""
    worded, plain, priority = pl.col("worded"), pl.col("plain"), pl.col("priority")
    by_words = (
        pl.when(_has_word(plain, _CRITICAL))
        .then(4)
        .when(_has_word(plain, _ERROR) | plain.str.contains(_ERROR_NAME))
        .then(3)
        .when(_has_word(plain, _WARNING))
        .then(2)
        .otherwise(1)
    )
    by_priority = pl.when(priority <= 2).then(4).when(priority == 3).then(3).when(priority == 4).then(2).otherwise(1)
    rank = pl.when(priority == 7).then(0).otherwise(pl.max_horizontal(by_words, by_priority))
    return (
        events.with_columns(worded=pl.when(text.str.contains(_ANY_WORD)).then(text))
        .with_columns(
            plain=worded.str.replace_all(_HARMLESS, " "),
            name=pl.when(worded.str.contains(_STATED)).then(worded),
        )
        # The kernel's `INFO: task x blocked` is no statement of a level.
        .with_columns(name=pl.when(pl.col("program").ne_missing("kernel")).then(_stated_name(pl.col("name"))))
        .with_columns(
            level=pl.coalesce(
                "stated_level", named_level(pl.col("name")), pl.lit(pl.Series(LEVELS, dtype=LEVEL)).gather(rank)
            ).cast(pl.String)
        )
        .drop("worded", "plain", "name")
    )


def _stated_name(text: pl.Expr) -> pl.Expr:
    return pl.coalesce(text.str.extract_groups(_STATED).struct.unnest())
