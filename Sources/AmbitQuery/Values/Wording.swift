import Foundation

/// Says what was probably meant by `typed`, or else what there is to choose from.
package func suggestion(for typed: String, among candidates: [String]) -> String {
    let folded = Array(typed.lowercased().prefix(64))
    let scored = candidates.map { (name: $0, distance: editDistance(folded, Array($0.lowercased().prefix(64)))) }
    if let best = scored.min(by: { $0.distance < $1.distance }), best.distance <= max(1, (folded.count + 1) / 3) {
        return "Did you mean \(best.name.quoted)?"
    }
    if folded.count > 2, let longer = candidates.first(where: { $0.lowercased().contains(String(folded)) }) {
        return "Did you mean \(longer.quoted)?"
    }
    return candidates.isEmpty ? "There are none." : "Choose from \(listing(candidates))."
}

/// The first few names, quoted.
package func listing(_ names: [String]) -> String {
    names.prefix(12).map(\.quoted).joined(separator: ", ") + (names.count > 12 ? " and \(names.count - 12) more" : "")
}

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn one word into the other.
private func editDistance(_ one: [Character], _ other: [Character]) -> Int {
    var rows = [Array(0...other.count)]
    for (i, letter) in one.enumerated() {
        var row = [i + 1]
        for (j, target) in other.enumerated() {
            var best = min(row[j] + 1, rows[i][j + 1] + 1, rows[i][j] + (letter == target ? 0 : 1))
            if i > 0, j > 0, letter == other[j - 1], one[i - 1] == target { best = min(best, rows[i - 1][j - 1] + 1) }
            row.append(best)
        }
        rows.append(row)
    }
    return rows[one.count][other.count]
}

extension String {
    /// The text as a message shows it: in quotes, cut short, and without control characters that a terminal would act
    /// on.
    package var quoted: String { "\"\(prefix(60).description.printable)\(dropFirst(60).isEmpty ? "" : "…")\"" }

    /// A field's name as people would write it: `Life_Form` and `lifeForm` are "Life Form".
    package var asLabel: String {
        var label = ""
        for (previous, character) in zip(" " + self, self) {
            if character.isUppercase, previous.isLowercase { label += " " }
            label += character == "_" ? " " : label.isEmpty ? character.uppercased() : String(character)
        }
        return label.split(separator: " ").joined(separator: " ")
    }

    /// The text on one line, with control characters as spaces.
    package var printable: String {
        String(String.UnicodeScalarView(unicodeScalars.map { $0.properties.generalCategory == .control ? " " : $0 }))
    }
}

extension Int {
    /// The number with commas between its thousands.
    package var grouped: String {
        let digits = Array(String(magnitude))
        let text = digits.enumerated().map { $0 > 0 && (digits.count - $0) % 3 == 0 ? ",\($1)" : "\($1)" }.joined()
        return self < 0 ? "-" + text : text
    }

    /// The number with a noun that agrees with it.
    package func counting(_ noun: String) -> String {
        "\(grouped) \(noun)\(self == 1 ? "" : noun.hasSuffix("x") ? "es" : "s")"
    }
}

extension Double {
    /// The shortest spelling that reads back exactly, with no ".0" on a whole number.
    package var asText: String { abs(self) < 1e15 && self == rounded() ? String(Int64(self)) : description }
}
