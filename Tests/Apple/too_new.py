"""Finds APIs that Linux accepts but iOS 17 or macOS 14 lacks. Linux ignores Apple's availability attributes."""

import re

# Patterns of code, under what they need.
SWIFT = {
    "iOS 18": [
        r"import\s+Synchronization\b",
        r"\b(Mutex|Atomic|AtomicLazyReference|WordPair|atomicMemoryFence)\b",
        r"\bU?Int128\b",
        r"\.attoseconds\b(?<!components\.attoseconds)",
        r"\b(RangeSet|DiscontiguousSlice|(move|remove|removing)Subranges)\b",
        r"\.indices\((where|of):|\.indices\s*\{\s*\$0",
        r"\b(some|any)\s+Async(Sequence|IteratorProtocol)\s*<",
        r"\.Failure\s*==|\bthrows\(\w+\.Failure\)",
        r"\bnext\(isolation:",
        r"\b(TaskExecutor|withTaskExecutorPreference|globalConcurrentExecutor|executorPreference|checkIsolated)\b",
        r"\bisolated\s+deinit\b",
        r"\bRecurrenceRule\b|\.dates\(by(Adding|Matching):",
        r"#Expression\b",
        r"\b(CLServiceSession|MapSelection|BarPlot|accessoryAnchor)\b",
        r"\.(stationary|authorizationDenied|accuracyLimited|locationUnavailable)\b",
    ],
    "iOS 26": [
        r"\b(Observations|InlineArray|UTF8Span)\b",
        r"\[\s*(\d+|_)\s+of\s+\w",
        # MapKit's regions have a `span` of their own.
        r"(?<!\bregion)\.(span|mutableSpan|utf8Span)\b(?!\()",
        r"\bTask(<[^>]*>)?\.(immediate|immediateDetached|name)\b|\baddImmediateTask",
        r"\b(withTaskPriorityEscalationHandler|escalatePriority)\b",
        r"\bURL\.Template\b|\b(MainActorMessage|AsyncMessage)\b",
    ],
    # The package promises Swift 6.0, and the compiler here is later.
    "a later Swift than 6.0": [
        r",\s*\)",
        r"\bnonisolated\s+((public|package|private|fileprivate|final)\s+)*(struct|class|enum|protocol|extension)\b",
        r"\bwith(Throwing)?TaskGroup\s*\{",
        r"@concurrent\b|\bnonisolated\(nonsending\)|\bweak\s+let\b|\bSendableMetatype\b",
    ],
    "macOS or Linux": [r"\bProcess(\(|\.run\b)", r"\bhomeDirectoryForCurrentUser\b", r"import\s+Glibc\b"],
    "a later SQLite than 3.38": [
        r"\bsqlite3_(db_name|is_interrupted|stmt_explain|value_encoding|[gs]et_clientdata|setlk_timeout)\b",
    ],
    "an SQLite that loads extensions": [r"\bsqlite3_(enable_)?load_extension\b"],
}

# Patterns within text, where the SQL is.
SQL = {
    "a later SQLite than 3.38": [
        r"\b(jsonb\w*|unhex|octet_length|concat|concat_ws|string_agg|timediff)\(",
        r"\bIS (NOT )?DISTINCT FROM\b|\b(RIGHT|FULL) (OUTER )?JOIN\b",
    ],
}

OPENING = re.compile(r'//[^\n]*|/\*.*?\*/|(#*)("""|")|(?<=[(\s])/(?![\s/*=])(?:\\.|[^/\\\n])+/|[()]', re.DOTALL)


def separate(source: str) -> tuple[str, str]:
    """Returns the code, and the text of its strings, each with spaces for the rest. Interpolations are code."""
    code, text = list(source), [character if character == "\n" else " " for character in source]

    def blank(start: int, end: int, is_text: bool = False) -> None:
        for index in range(start, end):
            if source[index] != "\n":
                code[index], text[index] = " ", source[index] if is_text else " "

    def read_code(position: int, is_nested: bool) -> int:
        depth = 0
        while match := OPENING.search(source, position):
            position = match.end()
            if match[2]:
                position = read_string(position, match[2], match[1])
            elif match[0] in "()":
                depth += 1 if match[0] == "(" else -1
                if depth < 0 and is_nested:
                    return position
            else:
                blank(match.start(), position)
        return len(source)

    def read_string(position: int, quote: str, hashes: str) -> int:
        special = re.compile(rf"\\{hashes}.|{quote}{hashes}", re.DOTALL)
        while match := special.search(source, position):
            blank(position, match.end(), is_text=True)
            if match[0].startswith(quote):
                return match.end()
            position = read_code(match.end(), is_nested=True) if match[0].endswith("(") else match.end()
        return len(source)

    read_code(0, is_nested=False)
    return "".join(code), "".join(text)


def findings(source: str) -> list[str]:
    """Says, line by line, what `source` uses that is too new."""
    found = []
    for part, table in zip(separate(source), (SWIFT, SQL), strict=True):
        for need, patterns in table.items():
            for match in re.finditer("|".join(f"(?:{pattern})" for pattern in patterns), part):
                found.append((part.count("\n", 0, match.start()) + 1, f"{match[0]} needs {need}"))
    return [f"{line}: {message}" for line, message in sorted(found)]
