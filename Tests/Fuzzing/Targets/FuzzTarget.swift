import Ambit
import AmbitFormats
import Foundation

/// A parser under test. Whatever the input, it must neither trap nor hang, and throws only `AmbitError`.
struct FuzzTarget: Sendable {
    /// The input belongs to another target, and is not worth keeping.
    struct Foreign: Error {}

    /// A promise that did not hold.
    struct Broken: Error {
        let promise: String
    }

    static let all: [FuzzTarget] = files + [exports, geometry, values, index, filter, posts, requests, arguments]

    let name: String
    /// Inputs to start from.
    let seeds: @Sendable () throws -> [[UInt8]]
    let parse: @Sendable ([UInt8]) throws -> Void

    func run(_ input: [UInt8]) throws {
        do { try parse(input) } catch is AmbitError {}
    }
}

extension FuzzTarget {
    init?(named name: String) {
        guard let target = Self.all.first(where: { $0.name == name }) else { return nil }
        self = target
    }
}

func require(_ holds: Bool, _ promise: @autoclosure () -> String) throws {
    guard holds else { throw FuzzTarget.Broken(promise: promise()) }
}

func lines(_ text: String) -> [[UInt8]] { text.split(separator: "\n").map { Array($0.utf8) } }

extension Store {
    /// Small blocks give a few records a tree, and no timer runs beside the input.
    static func forFuzzing(_ fill: (Editor) throws -> Void = { _ in }) throws -> Store {
        var options = Options()
        (options.blockCapacity, options.renderedRangeSize, options.compactionDelay) = (16, 64, .infinity)
        return try inMemory(options: options, fill)
    }

    /// Forty places with a field of each type, and a short walk.
    static func sample() throws -> Store {
        try forFuzzing { editor in
            func time(_ step: Int) -> Date { Date(timeIntervalSince1970: 1_700_000_000 + 200 * Double(step)) }
            func place(_ step: Int) -> Coordinate { .init(latitude: 40 + Double(step / 8) / 50, longitude: -77) }
            try editor.addPlace(at: nil, to: "shops")
            for (name, type) in [("price", FieldType.number), ("kind", .text), ("open", .boolean), ("seen", .time)] {
                try editor.addField(name, type: type, to: "shops")
            }
            for step in 0..<40 {
                let fields: [String: FieldValue] = [
                    "name": .text("Café \(step)"), "price": .number(Double(step) / 4), "kind": .text("k\(step % 3)"),
                    "open": .boolean(step % 2 == 0), "time": .time(time(step)),
                ]
                try editor.addPlace(at: place(step), fields: fields, to: "shops")
            }
            try editor.append((0..<40).map { Fix(place($0), time: time($0)) }, to: "walk")
        }
    }

    func requireSoundIndex() throws {
        let problems = try check()
        try require(problems.isEmpty, "the store passes its check: \(problems)")
    }
}
