/// Parses the comparison part of OGC CQL2 text by recursive descent.
struct FilterParser {
    private enum Operand {
        case field(String)
        case value(FieldValue)
    }

    /// Far more than anyone writes, and little enough for a background thread's stack.
    private static let deepestNesting = 64
    private static let relations: [String: Relation] = [
        "=": .equal, "==": .equal, "<>": [.less, .greater], "!=": [.less, .greater], "<": .less, ">": .greater,
        "<=": [.less, .equal], ">=": [.greater, .equal],
    ]
    private static let keywords: Set = ["AND", "OR", "NOT", "IN", "IS", "LIKE", "ILIKE", "BETWEEN", "NULL"]

    private var lexer: FilterLexer
    private let tokens: [(token: FilterLexer.Token, position: Int)]
    private var index = 0
    private var depth = 0

    init(_ text: String) throws {
        lexer = FilterLexer(text)
        tokens = try lexer.tokens()
    }

    mutating func parse() throws -> FilterExpression {
        let expression = try alternatives()
        guard current == .end else { throw expected("AND, OR or the end") }
        return expression
    }

    private var current: FilterLexer.Token { tokens[index].token }

    private func expected(_ what: String) -> AmbitError { lexer.error(at: tokens[index].position, expected: what) }

    /// Skips a keyword in any case, or a symbol.
    private mutating func skip(_ text: String) -> Bool {
        switch current {
        case .word(let word) where word.uppercased() == text, .symbol(let word) where word == text:
            index += 1
            return true
        default: return false
        }
    }

    private mutating func require(_ text: String) throws { if !skip(text) { throw expected(text) } }

    private mutating func alternatives() throws -> FilterExpression {
        var options: [FilterExpression] = []
        repeat {
            var parts = [try term()]
            while skip("AND") { parts.append(try term()) }
            options.append(parts.count == 1 ? parts[0] : .and(parts))
        } while skip("OR")
        return options.count == 1 ? options[0] : .or(options)
    }

    private mutating func term() throws -> FilterExpression {
        depth += 1
        defer { depth -= 1 }
        guard depth <= Self.deepestNesting else { throw expected("at most \(Self.deepestNesting) levels of nesting") }
        if skip("NOT") { return .not(try term()) }
        guard skip("(") else { return try predicate() }
        let inner = try alternatives()
        try require(")")
        return inner
    }

    private mutating func predicate() throws -> FilterExpression {
        let left = try operand()
        if case .symbol(let symbol) = current, let relation = Self.relations[symbol] {
            index += 1
            return try compare(left, relation, operand())
        }
        if case .value(.boolean(let truth)) = left { return truth ? .and([]) : .or([]) }
        let isTest = skip("IS")
        let isNegated = skip("NOT")
        let test: FilterExpression
        if !isTest, skip("BETWEEN") {
            let above = try compare(left, [.greater, .equal], operand())
            try require("AND")
            test = .and([above, try compare(left, [.less, .equal], operand())])
        } else if case .field(let field) = left {
            test = try isTest ? nullTest(field) : membership(field)
        } else {
            throw expected("a comparison with a field")
        }
        return isNegated ? .not(test) : test
    }

    private mutating func nullTest(_ field: String) throws -> FilterExpression {
        try require("NULL")
        return .isNull(field: field)
    }

    private mutating func membership(_ field: String) throws -> FilterExpression {
        if case let ignoresCase = skip("ILIKE"), ignoresCase || skip("LIKE") {
            guard case .value(.text(let pattern)) = current else {
                throw expected("a pattern in single quotes, such as 'Oak%'")
            }
            index += 1
            return .like(field: field, pattern: pattern, ignoresCase: ignoresCase)
        }
        guard skip("IN") else {
            throw expected(
                "=, <>, <, <=, >, >=, IN, BETWEEN, LIKE or IS NULL (a field's name with spaces goes in double quotes)")
        }
        try require("(")
        var values: [FieldValue] = []
        repeat {
            let start = tokens[index].position
            guard case .value(let value) = try operand() else {
                throw lexer.error(at: start, expected: "a value (text goes in single quotes)")
            }
            values.append(value)
        } while skip(",")
        try require(")")
        return .oneOf(field: field, values)
    }

    private func compare(_ left: Operand, _ relation: Relation, _ right: Operand) throws -> FilterExpression {
        switch (left, right) {
        case (.field(let one), .field(let other)): return .fields(one, relation, other)
        case (.field(let field), .value(let value)): return .comparison(field: field, relation, value)
        case (.value(let value), .field(let field)): return .comparison(field: field, relation.mirrored, value)
        case (.value(let one), .value(let other)):
            // ArcGIS users write 1=1 for "everything".
            guard let one = one.exactNumber, let other = other.exactNumber else {
                throw lexer.error(
                    at: tokens[index - 1].position,
                    expected: "a field on one side (a field's name goes in double quotes)")
            }
            return relation.holds(one, other) ? .and([]) : .or([])
        }
    }

    private mutating func operand() throws -> Operand {
        let operand: Operand
        switch current {
        case .value(let value): operand = .value(value)
        case .quotedName(let name): operand = .field(name)
        case .word(let word):
            let keyword = word.uppercased()
            if keyword == "NULL" { throw expected("a field or a value (write IS NULL to find missing values)") }
            if Self.keywords.contains(keyword) { throw expected("a field or a value") }
            if keyword == "DATE" || keyword == "TIMESTAMP", tokens[index + 1].token == .symbol("(") {
                return try time(isDay: keyword == "DATE")
            }
            operand = keyword == "TRUE" || keyword == "FALSE" ? .value(.boolean(keyword == "TRUE")) : .field(word)
        default: throw expected("a field or a value")
        }
        index += 1
        return operand
    }

    /// A `DATE` means just what the bare date in quotes does.
    private mutating func time(isDay: Bool) throws -> Operand {
        index += 2
        guard case .value(.text(let text)) = current, let time = Timestamp(iso: text) else {
            throw expected("an ISO 8601 date or time, such as '2024-03-09'")
        }
        index += 1
        try require(")")
        return .value(isDay ? .text(String(time.iso.prefix(10))) : .time(time.date))
    }
}

/// Splits a filter's text into tokens.
private struct FilterLexer {
    enum Token: Equatable {
        /// A keyword, or a field's name without quotes.
        case word(String)
        case quotedName(String)
        case value(FieldValue)
        case symbol(String)
        case end
    }

    private let scalars: [Unicode.Scalar]
    private var index = 0

    init(_ text: String) { scalars = Array(text.unicodeScalars) }

    /// Every token with the position of its first character, ending with `end`.
    mutating func tokens() throws -> [(token: Token, position: Int)] {
        var tokens: [(token: Token, position: Int)] = []
        while tokens.last?.token != .end {
            _ = take { $0.properties.isWhitespace }
            let start = index
            tokens.append((try next(), start))
        }
        return tokens
    }

    func error(at position: Int, expected: String) -> AmbitError {
        let rest = String(String.UnicodeScalarView(scalars[position...]))
        let found = rest.isEmpty ? "its end" : rest.quoted
        return AmbitError(
            .invalidRequest, "The filter is wrong at character \(position + 1): expected \(expected), found \(found).")
    }

    private mutating func next() throws -> Token {
        guard index < scalars.count else { return .end }
        let (start, first) = (index, scalars[index])
        if first == "'" { return .value(.text(try quoted(by: first))) }
        if first == "\"" { return .quotedName(try quoted(by: first)) }
        if "0123456789.+-".unicodeScalars.contains(first) {
            var previous: Unicode.Scalar = "e"
            let text = take { scalar in
                defer { previous = scalar }
                return "0123456789.eE".unicodeScalars.contains(scalar)
                    || (scalar == "-" || scalar == "+") && (previous == "e" || previous == "E")
            }
            let isDate = index < scalars.count && "-/".unicodeScalars.contains(scalars[index])
            if !isDate, let integer = Int64(wholeNumber: text) { return .value(.integer(integer)) }
            guard !isDate, let number = Double(text), number.isFinite else {
                throw error(at: start, expected: "a number, or a date in quotes such as '2024-03-09'")
            }
            return .value(.number(number))
        }
        let word = take { $0 == "_" || $0.properties.isXIDContinue || $0 == "." || $0 == ":" }
        if !word.isEmpty { return .word(word) }
        let symbol = take { "<>=!".unicodeScalars.contains($0) }
        if !symbol.isEmpty { return .symbol(symbol) }
        index += 1
        return .symbol(String(first))
    }

    /// Reads up to the closing quote. A doubled quote stands for itself.
    private mutating func quoted(by quote: Unicode.Scalar) throws -> String {
        let start = index
        var pieces: [String] = []
        while index < scalars.count, scalars[index] == quote {
            index += 1
            pieces.append(take { $0 != quote })
            guard index < scalars.count else {
                throw error(at: start, expected: "a closing \(quote) for the text that starts here")
            }
            index += 1
        }
        return pieces.joined(separator: String(quote))
    }

    private mutating func take(while belongs: (Unicode.Scalar) -> Bool) -> String {
        let run = scalars[index...].prefix(while: belongs)
        index += run.count
        return String(String.UnicodeScalarView(run))
    }
}
