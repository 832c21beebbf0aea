import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite(.timeLimit(.minutes(10))) struct LiveModelTests {
    /// The store as a plain array, in the order of its ids.
    private typealias State = [(id: RecordID, place: ModelPlace)]

    /// Random edits, undo, redo, outside SQL, upkeep and reopening, with every live frame checked against the array.
    @Test(arguments: 1...6) func everyLiveFrameEqualsAPlainArray(seed: Int) async throws {
        var dice = Dice(seed: seed)
        let scratch = try Scratch()
        var store = try scratch.open(blockCapacity: 8)
        let start = (0..<60).map { ModelPlace(name: "p\($0)", &dice) }
        try await scratch.load(start, as: "places", into: store)
        var everything = Query()
        everything.limit = 100
        var state: State = Array(zip(try await store.page(everything).rows.map(\.id), start))
        var (undone, redone): ([State], [State]) = ([], [])
        var model = try ModelQuery(&dice, over: start)
        var frames = store.frames(model.query)
        var (iterator, shown) = (frames.makeAsyncIterator(), Frame<Ambit.Record>?.none)

        for step in 0..<80 {
            let (place, index) = (ModelPlace(name: "n\(step)", &dice), dice.int(0...state.count - 1))
            let (id, before, choice) = (state[index].id, state, dice.int(0...11))
            let asked = frames.query
            switch choice {
            case 0:
                state.append(
                    (
                        try await store.edit {
                            try $0.addPlace(at: place.coordinate, fields: place.fields, to: "places")
                        }, place
                    ))
            case 1, 2:
                try await store.edit {
                    try $0.update(id, fields: place.fields)
                    try $0.move(id, to: place.coordinate)
                }
                state[index].place = place
            case 3:
                try await store.edit { try $0.delete(id) }
                state.remove(at: index)
            case 4 where !undone.isEmpty, 5 where !undone.isEmpty:
                #expect(try await store.undo())
                redone.append(state)
                state = undone.removeLast()
            case 6 where !redone.isEmpty:
                #expect(try await store.redo())
                undone.append(state)
                state = redone.removeLast()
            case 7:
                // The array's snapshots cannot say what undoing across another writer gives, so undo starts afresh.
                try scratch.sql(
                    "UPDATE places SET (\(ModelPlace.columns)) = (\(place.sql)) WHERE ambit_id = \(id.row)")
                (state[index].place, undone, redone) = (place, [], [])
            case 8:
                store = try scratch.open(blockCapacity: 8)
                if dice.chance(0.3) { try store.repair() }
                frames = store.frames(model.query)
                (iterator, shown, undone, redone) = (frames.makeAsyncIterator(), nil, [], [])
            default:
                model = try ModelQuery(&dice, over: state.map(\.place))
                frames.query = model.query
            }
            if choice <= 3 { (undone, redone) = (undone + [before], []) }
            // A frame is due exactly when the answer has changed. One too many would be seen at the next step.
            // The bins' edges are left to `faults`, since a live view keeps old ones while they are still right.
            let current = try await store.frame(model.query)
            let isNew = frames.query != asked ? current != shown : current.apartFromBins != shown?.apartFromBins
            if isNew { shown = try await iterator.next()?.get() }
            #expect(shown?.apartFromBins == current.apartFromBins, "step \(step)")
            #expect(model.faults(in: try #require(shown), places: state.map(\.place)) == [], "step \(step)")
        }
        #expect(try store.check().isEmpty)
    }
}

extension ModelPlace {
    fileprivate var fields: [String: FieldValue] {
        [
            "name": .text(name), "time": time.map { .time(Date(timeIntervalSince1970: Double($0))) } ?? .null,
            "price": price.map(FieldValue.number) ?? .null, "stock": stock.map(FieldValue.number) ?? .null,
            "kind": kind.map(FieldValue.text) ?? .null,
        ]
    }
}

extension Frame<Ambit.Record> {
    fileprivate var apartFromBins: [AnyHashable] { [count, zoom, markers, dots, summary, rows, nextPage] }
}
