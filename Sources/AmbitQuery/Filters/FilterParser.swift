import AmbitSupport

/// Parses OGC CQL2 text by recursive descent.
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
    /// What `CASEI` and `ACCENTI` have asked for in the predicate that is being read. It applies to both sides.
    private var folding: TextFolding = []
    private let isStandard: Bool

    init(_ text: String, isStandard: Bool) throws {
        self.isStandard = isStandard
        lexer = FilterLexer(text, takesEscapes: isStandard)
        tokens = try lexer.tokens()
    }

    mutating func parse() throws -> FilterExpression {
        let expression = try alternatives()
        guard current == .end else { throw expected("AND, OR or the end") }
        return expression
    }

    private var current: FilterLexer.Token { tokens[index].token }

    func expected(_ what: String) -> AmbitError { lexer.error(at: tokens[index].position, expected: what) }

    /// Skips a keyword in any case, or a symbol.
    mutating func skip(_ text: String) -> Bool {
        switch current {
        case .word(let word) where word.uppercased() == text, .symbol(let word) where word == text:
            index += 1
            return true
        default: return false
        }
    }

    mutating func skip(quotedName name: String) -> Bool {
        guard current == .quotedName(name) else { return false }
        index += 1
        return true
    }

    /// Skips a function's name and its opening bracket. Without the bracket, the word is a field's name.
    mutating func skipCall(_ name: String) -> Bool {
        guard case .word = current, tokens[index + 1].token == .symbol("("), skip(name) else { return false }
        index += 1
        return true
    }

    /// Whether a function starts here that is not an operand.
    var isAtUnknownCall: Bool {
        guard case .word(let word) = current, tokens[index + 1].token == .symbol("(") else { return false }
        return !["CASEI", "ACCENTI", "DATE", "TIMESTAMP"].contains(word.uppercased())
    }

    /// Reads items in brackets, with commas between them.
    mutating func list<Item>(allowingNone: Bool = false, _ item: (inout FilterParser) throws -> Item) throws -> [Item] {
        try require("(")
        if allowingNone, skip(")") { return [] }
        var items: [Item] = []
        repeat { items.append(try item(&self)) } while skip(",")
        try require(")")
        return items
    }

    mutating func values(allowingNone: Bool = false) throws -> [FieldValue] {
        try list(allowingNone: allowingNone) { parser in
            let start = parser.tokens[parser.index].position
            guard case .value(let value) = try parser.operand() else {
                throw parser.lexer.error(at: start, expected: "a value (text goes in single quotes)")
            }
            return value
        }
    }

    mutating func fieldName() throws -> String {
        let start = tokens[index].position
        guard case .field(let name) = try operand() else { throw lexer.error(at: start, expected: "a field") }
        return name
    }

    mutating func number(_ expectation: String, where isAllowed: (Double) -> Bool) throws -> Double {
        guard case .value(let value) = current, let number = value.double, isAllowed(number) else {
            throw expected(expectation)
        }
        index += 1
        return number
    }

    mutating func require(_ text: String) throws { if !skip(text) { throw expected(text) } }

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
        guard skip("(") else {
            let start = tokens[index].position
            folding = []
            let test = try function() ?? predicate()
            guard !folding.isEmpty else { return test }
            if case .members = test {
                throw lexer.error(at: start, expected: "a test of an array without CASEI or ACCENTI")
            }
            guard test.fieldNames.uniqued().count == 1 else {
                throw lexer.error(at: start, expected: "CASEI or ACCENTI between one field and text")
            }
            return .folded(test, folding)
        }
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
        return isStandard && field == "geometry" ? .isUnplaced : .isNull(field: field)
    }

    private mutating func membership(_ field: String) throws -> FilterExpression {
        if case let ignoresCase = skip("ILIKE"), ignoresCase || skip("LIKE") {
            let start = tokens[index].position
            guard case .value(.text(let pattern))? = try? operand() else {
                throw lexer.error(at: start, expected: "a pattern in single quotes, such as 'Oak%'")
            }
            return .like(field: field, pattern: pattern, ignoresCase: ignoresCase)
        }
        guard skip("IN") else {
            throw expected(
                "=, <>, <, <=, >, >=, IN, BETWEEN, LIKE or IS NULL (a field's name with spaces goes in double quotes)")
        }
        return .oneOf(field: field, try values())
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
        var calls = 0
        while case let isCase = skipCall("CASEI"), isCase || skipCall("ACCENTI") {
            folding.insert(isCase ? .letterCase : .accents)
            calls += 1
        }
        let operand = try plainOperand()
        for _ in 0..<calls { try require(")") }
        return operand
    }

    private mutating func plainOperand() throws -> Operand {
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
