import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct TypeChangeTests {
    private struct Old: Storable {
        struct Size: Codable { var width = 120 }

        var id: Int
        var circumference = 2.5
        var size = Size()
        var drawers = [Size()]
    }

    private let things: TypedStore

    init() async throws {
        things = try TypedStore()
        try await things.save(Old(id: 1), Old(id: 2, circumference: 4))
    }

    @Test func aPropertyWithNoDefaultIsRefusedByName() async throws {
        struct Tree: Storable {
            var id: Int
            var girth = 1.0
        }
        await expectError(.wrongType, #""girth""#, "DefaultsProviding") { _ = try await things.rows(Tree.self) }
        await expectError(.wrongType, #""girth""#) { _ = try await things.rows(Tree.self, where: \.girth > 9) }
        await expectError(.wrongType, #""girth""#) { try await things.save(Tree(id: 3)) }
        #expect(try await things.store.layers().flatMap(\.fields).allSatisfy { $0.name != "girth" })
    }

    @Test func aFirstPositionMustBeOptional() async throws {
        struct Placed: Storable {
            var id: Int
            var yard = at(1, 2)
        }
        await expectError(.wrongType, #""yard""#) { try await things.save(Placed(id: 3)) }
    }

    @Test func aRenamedPropertyKeepsItsValues() async throws {
        struct Tree: Storable, Equatable {
            static let recordLayout = RecordLayout<Tree>(renamed: ["circumference": \.girth])
            var id: Int
            var girth: Double
        }
        #expect(try await things.rows(Tree.self).map(\.girth) == [2.5, 4])
        #expect(try await things.rows(Tree.self, where: \.girth > 3) == [Tree(id: 2, girth: 4)])
        try await things.save(Tree(id: 3, girth: 7))
        #expect(try await things.rows(Tree.self, where: Filter(parsing: "girth > 3")).map(\.id) == [2, 3])
        await expectError(.unknownField, "grith", "girth") {
            _ = try await things.rows(Tree.self, where: Filter(parsing: "grith > 2"))
        }
    }

    @Test func aRenameIntoAndOutOfABuiltInColumnKeepsItsValues() async throws {
        struct Titled: Storable {
            var id: Int
            var title: String?
        }
        struct Named: Storable {
            static let recordLayout = RecordLayout<Named>(renamed: ["title": \.name])
            var id: Int
            var name: String?
        }
        struct Labelled: Storable {
            static let recordLayout = RecordLayout<Labelled>(renamed: ["name": \.label])
            var id: Int
            var label: String?
        }
        try await things.save(Titled(id: 1, title: "Oak"), Titled(id: 2, title: "Elm"))
        #expect(try await things.rows(Named.self, where: \.name == "Oak").map(\.id) == [1])
        try await things.save(Named(id: 2, name: nil))
        #expect(try await things.rows(Named.self).map(\.name) == ["Oak", nil])
        #expect(try await things.rows(Labelled.self, where: \.label != nil).map(\.label) == ["Oak"])
    }

    @Test func filtersAndFiguresAgreeWithDefaultsBeforeAnySave() async throws {
        struct Climb: Storable, DefaultsProviding, Equatable {
            static let defaults = Climb(id: 0)
            var id: Int
            var pitches = 5
            var name = "Unnamed"
            var fee = Decimal(string: "0.12345678901234567891")
            var site = URL(filePath: "/guide")
        }
        #expect(try await things.rows(Climb.self) == [Climb(id: 1), Climb(id: 2)])
        #expect(try await things.store.frame(Query(Climb.self, in: "things").measuring(\.pitches)).summary?.sum == 10)
        #expect(
            try await things.rows(Climb.self, where: \.pitches == 5 && \.name == "Unnamed") == [
                Climb(id: 1), Climb(id: 2),
            ])
        // The migration is not an undo step, so this takes back the first save.
        try await things.store.undo()
        #expect(try things.store.canUndo == false && things.store.check().isEmpty)
    }

    @Test func aCustomInitialiserDecidesWhatOldRecordsHave() async throws {
        struct Tree: Storable {
            enum Earlier: CodingKey { case circumference }

            var id: Int
            var diameter: Double

            init(from decoder: any Decoder) throws {
                let values = try decoder.container(keyedBy: CodingKeys.self)
                id = try values.decode(Int.self, forKey: .id)
                diameter =
                    try values.decodeIfPresent(Double.self, forKey: .diameter)
                    ?? decoder.container(keyedBy: Earlier.self).decode(Double.self, forKey: .circumference) / 2
            }
        }
        #expect(try await things.rows(Tree.self, where: \.diameter > 1.5).map(\.diameter) == [2])
    }

    @Test func aNewNestedPropertyIsTreatedAsTheTypesOwn() async throws {
        struct Size: Codable, Equatable {
            var width: Int
            var depth = 60
        }
        struct Drawer: DefaultsProviding, Equatable {
            static let defaults = Drawer(width: 0)
            var width: Int
            var height = 9
        }
        struct Bare: Storable {
            var id: Int
            var size: Size
        }
        struct Desk: Storable, DefaultsProviding {
            static let defaults = Desk(id: 0, size: Size(width: 0), drawers: [])
            var id: Int
            var size: Size
            var drawers: [Drawer]
        }
        await expectError(.wrongType, #""size.depth""#, "DefaultsProviding") { _ = try await things.rows(Bare.self) }
        let desks = try await things.rows(Desk.self, where: \.size == Size(width: 120))
        #expect(desks.map(\.drawers) == [[Drawer(width: 120)], [Drawer(width: 120)]])
    }

    @Test func optionalsThatAreDecodedAsTypesComeBack() async throws {
        struct Shop: Storable, Equatable {
            var id: Int
            var closed: Date?
            var origin: Coordinate?

            init(id: Int, closed: Date? = nil, origin: Coordinate? = nil) {
                (self.id, self.closed, self.origin) = (id, closed, origin)
            }

            init(from decoder: any Decoder) throws {
                let values = try decoder.container(keyedBy: CodingKeys.self)
                try self.init(
                    id: values.decode(Int.self, forKey: .id), closed: values.decode(Date?.self, forKey: .closed),
                    origin: values.decode(Coordinate?.self, forKey: .origin))
            }
        }
        let shop = Shop(id: 2, closed: .now, origin: at(1, 2))
        try await things.save(shop)
        #expect(try await things.rows(Shop.self) == [Shop(id: 1), shop])
    }

    @Test func anOutsideChangeOverrulesTheExactValue() async throws {
        struct Payment: Storable {
            var id: UInt64
            var total: Decimal?
        }
        let other = try TypedStore()
        try await other.save(Payment(id: .max, total: Decimal(string: "98765432.10987654321")))
        try other.scratch.sql("UPDATE things SET total = 19.99")
        #expect(try await other.rows(Payment.self, where: \.total == Decimal(string: "19.99")).map(\.id) == [.max])
        #expect(try await other.store.fetch(Payment.self, id: .max - 1, in: "things") == nil)
        await expectError(.wrongType, "18446744073709551614") { try await other.save(Payment(id: .max - 1)) }
    }
}
