import Foundation

/// A row of `ambit_corrections`: one thing that a user has said about a location history.
///
/// It names times and positions, and never a record, so it holds whatever is imported later.
package struct CorrectionRow: Hashable, Sendable {
    package enum Kind: String, Sendable {
        /// The layer's device belongs to the person who is named in `value`.
        case person
        /// The stays at `coordinate` belong to `place`.
        case anchor
        /// `place` is called `value`.
        case name
        /// There was a stay at `coordinate` for all of `period`.
        case stay
        /// What looks like a stay in `period` was none.
        case noStay = "no_stay"
        /// The stay in `period` was at `place`.
        case assignment
        /// The travel in `period` was by the mode in `value`.
        case mode
    }

    static let table = "ambit_corrections"

    /// 0 until it has been saved.
    package var id = 0
    package let kind: Kind
    /// The layer's number and the device. The correction is about the person whom they belong to.
    package let layer: Int
    package let device: String?
    package var coordinate: Coordinate?
    /// In seconds since 1970.
    package var period: ClosedRange<Double>?
    package var place: String?
    package var value: String?

    package init(
        _ kind: Kind, layer: Int, device: String?, coordinate: Coordinate? = nil, period: ClosedRange<Double>? = nil,
        place: String? = nil, value: String? = nil
    ) {
        (self.kind, self.layer, self.device) = (kind, layer, device)
        (self.coordinate, self.period, self.place, self.value) = (coordinate, period, place, value)
    }

    var cells: [String: FieldValue] {
        let numbers = [
            "latitude": coordinate?.latitude, "longitude": coordinate?.longitude, "start_time": period?.lowerBound,
            "end_time": period?.upperBound,
        ]
        let texts = ["kind": kind.rawValue, "device": device, "place": place, "value": value]
        var cells = numbers.mapValues { $0.map(FieldValue.number) ?? .null }
        for (name, text) in texts { cells[name] = FieldValue(text) }
        cells["layer"] = FieldValue(layer)
        return cells
    }

    /// In the order that they were made. One of a kind that only a later release knows is passed over.
    static func all(on connection: Connection) throws -> [CorrectionRow] {
        try connection.all(
            """
            SELECT id, kind, layer, device, latitude, longitude, start_time, end_time, place, value
            FROM \(table) ORDER BY id
            """
        ) { row -> CorrectionRow? in
            guard let kind = Kind(rawValue: row.text(1) ?? "") else { return nil }
            let (start, end) = (row.number(6), row.number(7))
            let isPeriod = start <= end && Timestamp.range.contains(start) && Timestamp.range.contains(end)
            var correction = CorrectionRow(
                kind, layer: Int(row.integer(2)), device: row.text(3), coordinate: row.coordinate(4),
                period: isPeriod ? start...end : nil, place: row.text(8), value: row.text(9))
            correction.id = Int(row.integer(0))
            return correction
        }.compactMap { $0 }
    }
}
