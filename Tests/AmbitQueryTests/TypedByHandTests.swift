import Ambit
import Foundation
import Testing

@testable import TestSupport

/// Searches and filters as people type them, on fields as files have them.
@Suite struct TypedByHandTests {
    private let data: Imported

    init() async throws {
        data = try await Imported(
            #"""
            name,lat,lon,opened,zip,tags,address
            タヌキ,1,1,2021-01-01,07500,"[""wifi""]","{""city"":""K\u00f6ln\nSüd"",""floor"":null}"
            [untitled] {sic},2,2,2024-06-01,7500A,[],"{""city"":""Paris"",""floor"":2}"
            """#
        ) { $0.tableKind = .places }
    }

    @Test func aSearchLooksAtTheValuesOfNestedFieldsAndNotTheirKeys() async throws {
        for (words, count) in ["city": 0, "floor": 0, "null": 0, "koln sud": 1, "wifi": 1, "untitled sic": 1, "たぬき": 1]
        {
            var query = Query()
            query.search = words
            #expect(try await data.store.frame(query).count == count, "\(words)")
        }
    }

    @Test func aFilterThatWouldMisleadIsReadAsMeantOrRefused() async throws {
        #expect(try await data.rows(where: "zip = 07500 AND Address.City <> 'Paris'").count == 1)
        await expectError(.wrongType, "2023", "ISO 8601") { _ = try await data.rows(where: "opened > 2023") }
        await expectError(.wrongType, "A_OVERLAPS") { _ = try await data.rows(where: "tags IN ('wifi')") }
        await expectError(.unknownField, "single quotes") { _ = try await data.rows(where: "name = Tesla") }
    }

    @Test func aDateWithoutATimeKeepsItsDayInEveryZone() async throws {
        var query = Query()
        query.calendar = Calendar(identifier: .gregorian)
        query.calendar?.timeZone = try #require(TimeZone(identifier: "America/New_York"))
        query.facets = [Facet("opened", binning: .calendar(.year))]
        #expect(try await data.store.frame(query).facets["opened"].bins.map(\.count) == [1, 0, 0, 1])
    }
}
