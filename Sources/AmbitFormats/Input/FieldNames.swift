import AmbitStore

/// The names of a source's fields, numbered as they are met, and what the source itself says of them.
final class FieldNames {
    struct Hint {
        var label: String?
        /// `latitude` or `longitude`, for a column that holds just that.
        var axis: String?
        /// Whether it holds positions in some other way, and so plays no role.
        var isPosition = false
        /// Whether all that it says is kept elsewhere, as a shape's text is in its geometry.
        var isDropped = false
        /// Set if the source says that it is an id. The lower, the better it lasts.
        var idRank: Int?
        /// Whether the source shows it as a record's title.
        var isTitle = false
        /// Whether the source, or the user, says that it is the records' time.
        var isTime = false
        /// Whether it is a converted table's primary key, which a record that is known by its content is known without.
        var isConvertedKey = false
    }

    @exclusivity(unchecked) private(set) var all: [String] = []
    /// Records mostly name their fields in one order, so the next one need not be hashed.
    @exclusivity(unchecked) private var latest = 0
    var hints: [String: Hint] = [:]
    private var numbers: [String: Int] = [:]
    private let file: SourceFile

    private static let mostFields = 1800

    init(of file: SourceFile) { self.file = file }

    func existingNumber(of name: String) -> Int? { numbers[name] }

    @discardableResult
    func number(of name: String) throws -> Int {
        let next = latest + 1 < all.count ? latest + 1 : 0
        if let number = next < all.count && all[next] == name ? next : numbers[name] {
            latest = number
            return number
        }
        guard all.count < Self.mostFields else {
            throw file.error("it has more than \(Self.mostFields.grouped) fields, which is the limit.")
        }
        numbers[name] = all.count
        all.append(name)
        return all.count - 1
    }

    /// The name of a column whose header is empty.
    static func placeholder(forColumn column: Int) -> String { "column_\(column + 1)" }

    /// Gives each column of a table a name of its own, so that its number among the fields is its position.
    static func distinct(_ header: [String]) -> [String] {
        var used = Set<String>()
        return header.enumerated().map { column, written in
            let stem = written.isEmpty ? placeholder(forColumn: column) : written
            return (1...).lazy.map { $0 == 1 ? stem : "\(stem)_\($0)" }.first { used.insert($0).inserted } ?? stem
        }
    }
}
