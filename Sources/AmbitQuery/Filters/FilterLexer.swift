/// Splits a filter's text into tokens.
struct FilterLexer {
    enum Token: Equatable {
        /// A keyword, or a field's name without quotes.
        case word(String)
        case quotedName(String)
        case value(FieldValue)
        case symbol(String)
        case end
    }

    /// What CQL2 lets a backslash and one more character stand for. Any other pair stays as it is, for `LIKE`.
    private static let escapes: [Unicode.Scalar: String] = [
        "'": "'", "a": "\u{7}", "b": "\u{8}", "t": "\t", "n": "\n", "v": "\u{B}", "f": "\u{C}", "r": "\r",
    ]

    private let scalars: [Unicode.Scalar]
    private let takesEscapes: Bool
    private var index = 0

    init(_ text: String, takesEscapes: Bool) {
        (scalars, self.takesEscapes) = (Array(text.unicodeScalars), takesEscapes)
    }

    /// Every token with the position of its first character, ending with `end`.
    mutating func tokens() throws -> [(token: Token, position: Int)] {
        var tokens: [(token: Token, position: Int)] = []
        while tokens.last?.token != .end {
            while index < scalars.count,
                scalars[index] == " "
                    || (!("!"..."~").contains(scalars[index]) && scalars[index].properties.isWhitespace)
            {
                index += 1
            }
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
        if first == "(" || first == ")" || first == "," {
            index += 1
            return .symbol(String(first))
        }
        if ("0"..."9").contains(first) || first == "." || first == "+" || first == "-" {
            var previous: Unicode.Scalar = "e"
            let text = take { scalar in
                defer { previous = scalar }
                return ("0"..."9").contains(scalar) || scalar == "." || scalar == "e" || scalar == "E"
                    || (scalar == "-" || scalar == "+") && (previous == "e" || previous == "E")
            }
            let isDate = index < scalars.count && (scalars[index] == "-" || scalars[index] == "/")
            // A leading zero marks a code, such as a postcode. A field of numbers reads it as a number all the same.
            if !isDate, text.utf8.count > 1, first == "0", UInt64(text) != nil { return .value(.text(text)) }
            if !isDate,
                let integer = Int64(text)
                    ?? (text.utf8.last == UInt8(ascii: "0") || text.utf8.last == UInt8(ascii: ".")
                        ? Int64(wholeNumber: text) : nil)
            {
                return .value(.integer(integer))
            }
            guard !isDate, let number = Double(text), number.isFinite else {
                throw error(at: start, expected: "a number, or a date in quotes such as '2024-03-09'")
            }
            return .value(.number(number))
        }
        // A nested field's name has dots in it.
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
            pieces.append(takesEscapes && quote == "'" ? escapedText() : take { $0 != quote })
            guard index < scalars.count else {
                throw error(at: start, expected: "a closing \(quote) for the text that starts here")
            }
            index += 1
        }
        return pieces.joined(separator: String(quote))
    }

    /// Reads up to a single quote that no backslash comes before.
    private mutating func escapedText() -> String {
        var text = ""
        while true {
            text += take { $0 != "'" && $0 != "\\" }
            guard index < scalars.count, scalars[index] == "\\" else { return text }
            if index + 1 < scalars.count { text += Self.escapes[scalars[index + 1]] ?? "\\\(scalars[index + 1])" }
            index = min(index + 2, scalars.count)
        }
    }

    private mutating func take(while belongs: (Unicode.Scalar) -> Bool) -> String {
        var run = String.UnicodeScalarView()
        while index < scalars.count, belongs(scalars[index]) {
            run.append(scalars[index])
            index += 1
        }
        return String(run)
    }
}
