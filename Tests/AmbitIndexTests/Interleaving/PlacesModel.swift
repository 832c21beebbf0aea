import Ambit
import Foundation

@testable import TestSupport

struct PlacesModel: LayerModel {
    /// Loading adds one row of its own, and deletes it.
    private var table = ModelTable<ModelPlace>(lastID: 1)

    init(size: Int, in store: Store, of scratch: Scratch, _ dice: inout Dice) async throws {
        for number in 0..<size { table.insert(ModelPlace(name: "p\(number)", &dice)) }
        try await scratch.load(table.rows.map(\.value), as: "data", into: store)
    }

    mutating func editBySQL(_ dice: inout Dice) -> String {
        let (place, (positions, chosen)) = (Self.newPlace(&dice), table.someRows(&dice))
        switch dice.int(0...4) {
        case 0:
            table.insert(place)
            return "INSERT INTO data (\(ModelPlace.columns)) VALUES (\(place.sql))"
        case 1:
            table.rows[positions.lowerBound].value = place
            let id = table.rows[positions.lowerBound].id
            return "REPLACE INTO data (ambit_id, \(ModelPlace.columns)) VALUES (\(id), \(place.sql))"
        case 2:
            for position in positions { table.rows[position].value.price = 7.5 }
            return "UPDATE data SET price = 7.5 WHERE \(chosen)"
        case 3:
            for position in positions { table.rows[position].value.coordinate = at(2, 3) }
            return "UPDATE data SET latitude = 2, longitude = 3 WHERE \(chosen)"
        default:
            table.rows.removeSubrange(positions)
            return "DELETE FROM data WHERE \(chosen)"
        }
    }

    mutating func editThroughAmbit(_ dice: inout Dice) -> @Sendable (Editor) throws -> Void {
        let (place, position) = (Self.newPlace(&dice), dice.int(0...table.rows.count - 1))
        let id = table.recordID(at: position)
        let fields: [String: FieldValue] = [
            "name": .text(place.name), "kind": place.kind.map(FieldValue.text) ?? .null,
            "price": place.price.map(FieldValue.number) ?? .null, "stock": place.stock.map(FieldValue.number) ?? .null,
            "time": place.time.map { .time(Date(timeIntervalSince1970: Double($0))) } ?? .null,
        ]
        switch dice.int(0...2) {
        case 0:
            table.insert(place)
            return { try $0.addPlace(at: place.coordinate, fields: fields, to: "data") }
        case 1:
            table.rows[position].value = place
            return {
                try $0.update(id, fields: fields)
                try $0.move(id, to: place.coordinate)
            }
        default:
            table.rows.remove(at: position)
            return { try $0.delete(id) }
        }
    }

    mutating func undo(to earlier: Self) { table.rows = earlier.table.rows }

    func faults(in store: Store, of scratch: Scratch, _ dice: inout Dice) async throws -> [String] {
        let places = table.rows.map(\.value)
        let model = try ModelQuery(&dice, over: places)
        return model.faults(in: try await store.frame(model.query), places: places)
    }

    private static func newPlace(_ dice: inout Dice) -> ModelPlace { ModelPlace(name: "n\(dice.next() >> 24)", &dice) }
}
