import Ambit
import Foundation
import Testing

@testable import AmbitQuery
@testable import TestSupport

@Suite struct PlanTests {
    /// More answers than one walk has room for, from queries that share some of their conditions.
    @Test(arguments: 1...4) func manyQueriesInOnePlanAnswerAsEachDoesAlone(seed: Int) throws {
        var dice = Dice(seed: seed)
        let places = (0..<400).map { ModelPlace(name: "p\($0)", &dice) }
        let models = try (0..<30).map { _ in try ModelQuery(&dice, over: places) }
        let frames = try ArraySource(places, blockCapacity: 16).withSnapshot { snapshot in
            let plan = Plan(in: snapshot)
            return try (models + models).map { try plan.frame($0.query) }.reversed().map { try $0.get() }.reversed()
        }
        for (model, frame) in zip(models + models, frames) { #expect(model.faults(in: frame, places: places) == []) }
    }

    @Test func aConditionIsCompiledOnceForAllTheQueriesThatHaveIt() throws {
        var dice = Dice(seed: 1)
        try ArraySource([ModelPlace(name: "p", &dice)], blockCapacity: 16).withSnapshot { snapshot in
            let plan = Plan(in: snapshot)
            let filters = try ["price > 1 AND kind = 'Oak' AND price < 9", "kind = 'Oak'"].map {
                try plan.select(Query(where: Filter(parsing: $0)))[0].selection.filters
            }
            #expect(filters[0].count == 2 && filters[0][1] === filters[1][0])
        }
    }

    @Test func aConditionThatDoesNotEqualItselfStillApplies() async throws {
        var dice = Dice(seed: 1)
        let source = ArraySource([ModelPlace(name: "p", &dice)], blockCapacity: 16)
        var query = Query<Record>()
        #expect(try await source.frame(query).count == 1)
        query.from = Date(timeIntervalSince1970: .nan)
        #expect(try await source.frame(query).count == 0)
    }

    @Test func aFilterOfManyFieldsFitsAWalk() async throws {
        let names = (0..<80).map { "f\($0)" }
        let rows = [names, names.map { _ in "1" }, names.map { $0 == "f77" ? "0" : "1" }]
        let data = try await Imported(rows.map { $0.joined(separator: ",") }.joined(separator: "\n")) {
            $0.tableKind = .table
        }
        #expect(try await data.rows(where: names.map { "\($0) > 0" }.joined(separator: " AND ")).count == 1)
    }
}
