import AmbitStore
import AmbitSupport

/// Which columns of a table were taken to say one thing about its records, and which others could.
public struct ColumnChoice: Hashable, Sendable {
    /// What the columns say.
    public enum Subject: String, Sendable, CaseIterable {
        /// Where a record is.
        case position
        /// When it is.
        case time
        /// The zone of its time.
        case zone
        /// The vehicle, animal or device that a fix is of.
        case mover
    }

    /// What the columns say.
    public let subject: Subject
    /// The columns that were chosen, if any were.
    public let columns: [String]
    /// Every choice that was considered, the best first.
    public let candidates: [[String]]
    /// The candidates that are about as good as the chosen one and would give other records.
    let rivals: [[String]]

    /// Whether the choice is not clearly the best.
    package var isDoubtful: Bool { !rivals.isEmpty }

    /// Names the candidates by the flags that choose them.
    var doubt: String {
        let flags = ([columns] + rivals).prefix(6).map { names in
            subject == .position
                ? "--latitude \(names[0].quoted) --longitude \(names[names.count - 1].quoted)"
                : names.map { "--\(subject.rawValue) \($0.quoted)" }.joined(separator: " ")
        }
        return "more than one choice of columns could give the \(subject.rawValue). Say which with "
            + flags.joined(separator: ", or ") + "."
    }
}

/// The ways to read one thing from a table, in order of how well their columns' names and values fit it.
struct Ranking<Reading> {
    struct Candidate {
        let reading: Reading
        let columns: [String]
        var score: Double
    }

    /// How far ahead of the others a candidate must be, to be clearly the best.
    static var margin: Double { 0.75 }

    let candidates: [Candidate]
    let best: Reading?
    let choice: ColumnChoice

    /// - Parameters:
    ///   - subject: What is to be read.
    ///   - found: The candidates. Of two with one score, the first wins.
    ///   - chosen: The columns that the user has named, which win. If it is empty, none does.
    ///   - differ: Whether two readings give different records. If not, either will do.
    init(_ subject: ColumnChoice.Subject, _ found: [Candidate], chosen: [String]?, differ: (Reading, Reading) -> Bool) {
        let sorted = found.sorted { $0.score > $1.score }
        let winner = sorted.first { chosen == nil || $0.columns == chosen }
        let rivals = sorted.dropFirst().prefix(8).filter { other in
            guard chosen == nil, let winner else { return false }
            return winner.score - other.score < Self.margin && differ(winner.reading, other.reading)
        }
        (candidates, best) = (sorted, winner?.reading)
        choice = ColumnChoice(
            subject: subject, columns: winner?.columns ?? [], candidates: sorted.map(\.columns).uniqued(),
            rivals: rivals.map(\.columns))
    }
}
