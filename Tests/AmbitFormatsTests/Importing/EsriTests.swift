import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct EsriTests {
    @Test func fieldsGetTheirLabelsDatesAndCodedValuesEvenIfDescribedLast() async throws {
        let imported = try await Imported(
            """
            {"features": [
              {"attributes": {"OBJECTID": 1, "KEY_1": 7, "kind": 1, "State": "G", "seen": -86400000, "note": " "}, "geometry": {"x": -8599430.66, "y": 4938869.18}},
              {"attributes": {"OBJECTID": 2, "KEY_1": 8, "kind": 2, "State": "G", "seen": null}, "geometry": {"x": 0, "y": 0}},
              {"attributes": {"OBJECTID": 3, "KEY_1": 9, "kind": 5, "State": "?"}, "geometry": {"x": "NaN", "y": "NaN"}}],
             "spatialReference": {"wkid": 102100}, "typeIdField": "KIND",
             "types": [{"id": 1, "name": "Tree", "domains": {"state": {"type": "inherited"}}},
               {"id": 2, "name": "Bench", "domains": {"state": {"codedValues": [{"code": "G", "name": "Green"}]}}}],
             "fields": [{"name": "KEY_1", "type": "esriFieldTypeOID"}, {"name": "seen", "type": "esriFieldTypeDate", "alias": "Last seen"},
               {"name": "STATE", "domain": {"type": "codedValue", "codedValues": [{"code": "G", "name": "Good"}]}}]}
            """, as: "reply.json")
        let rows = try await imported.rows()
        #expect(isNear(rows[0].coordinate, at(40.5, -77.25)))
        #expect(rows.dropFirst().map(\.coordinate) == [at(0, 0), nil])
        #expect(try await imported.values("kind") == ["Tree", "Bench", "5"].map(FieldValue.text))
        #expect(try await imported.values("State") == ["Good", "Green", "?"].map(FieldValue.text))
        #expect((rows[0].time, rows[0].fields["note"]) == (date("1969-12-31T00:00:00Z"), .null))
        #expect(imported.report.parts[0].keyFields == ["KEY_1"])
        #expect(try await imported.store.layers()[0].fields.first { $0.name == "seen" }?.label == "Last seen")
    }

    @Test func aGlobalIDOutlastsRenumbering() async throws {
        func reply(_ id: Int) -> String {
            #"{"objectIdFieldName": "FID", "globalIdFieldName": "G", "features": [{"attributes": {"FID": \#(id), "G": "{A}"}, "geometry": {"x": 1, "y": 2}}]}"#
        }
        let report = try await Imported(reply(1), as: "a.json").add(reply(7), as: "a.json")
        #expect((report.places, report.updated) == (0, 1))
    }

    @Test func holesFindTheirRingsInAnyOrder() async throws {
        func square(_ low: Int, _ high: Int, isHole: Bool) -> String {
            let corners = [[low, low], [low, high], [high, high], [high, low], [low, low]]
            return (isHole ? corners.reversed() : corners).description
        }
        // A pond on an island in a lake, and a hole with no ring around it.
        let rings = [(4, 5, true), (1, 8, true), (3, 6, false), (0, 9, false), (20, 21, true)].map(square).joined(
            separator: ",")
        let imported = try await Imported(
            #"{"features": [{"attributes": {}, "geometry": {"rings": [\#(rings)]}}]}"#, as: "a.json")
        let expected =
            "MULTIPOLYGON (((3 3, 6 3, 6 6, 3 6, 3 3), (4 4, 4 5, 5 5, 5 4, 4 4)), "
            + "((0 0, 9 0, 9 9, 0 9, 0 0), (1 1, 1 8, 8 8, 8 1, 1 1)), ((20 20, 21 20, 21 21, 20 21, 20 20)))"
        #expect(try await imported.store.exported(as: .csv) == "WKT\r\n\"\(expected)\"\r\n")
    }

    @Test func theLayerNamesItsTimeAndNumericCodesStayNumbers() async throws {
        let imported = try await Imported(
            """
            {"timeInfo": {"startTimeField": "Flooded"},
             "fields": [{"name": "EntryDate", "type": "esriFieldTypeDate"}, {"name": "Flooded", "type": "esriFieldTypeDate"},
               {"name": "Width", "type": "esriFieldTypeInteger",
                "domain": {"codedValues": [{"code": 6, "name": "6 inch"}, {"code": 12, "name": "12 inch"}]}}],
             "features": [{"attributes": {"EntryDate": 0, "Flooded": 0, "Width": 6}, "geometry": {"x": 1, "y": 2}},
               {"attributes": {"EntryDate": 0, "Flooded": 86400000, "Width": "12"}, "geometry": {"x": 1, "y": 2}}]}
            """, as: "pipes.json")
        let rows = try await imported.rows(where: "Width_code > 8")
        #expect(rows.map(\.time) == [date("1970-01-02T00:00:00Z")] && rows[0].fields["Width"] == .text("12 inch"))
    }

    /// Each runs from 1, 0 round the north to -1, 0.
    @Test(arguments: [
        (#""c": [[-1, 0], [0.6, 0.8]]"#, 1.0), (#""a": [[-1, 0], [0, 0], 0, 0]"#, 1),
        (#""a": [[-1, 0], [0, 0], 0, 0, 0, 1, 0.5]"#, 0.5), (#""b": [[-1, 0], [1, 1], [-1, 1]]"#, 0.75),
    ])
    func aCurveBecomesALine(curve: String, top: Double) async throws {
        let imported = try await Imported(
            #"{"features": [{"attributes": {}, "geometry": {"curvePaths": [[[1, 0], {\#(curve)}]]}}]}"#, as: "a.json")
        let line = try #require(try await imported.frame(-2, -2, 2, 2, zoom: 14).shapes.first?.geometry.lines.first)
        #expect(line.count > 20 && line.last == at(0, -1) && isNear(line[line.count / 2], at(top, 0)))
    }

    @Test func whatIsNoDataSaysWhatItIs() async {
        await expectError(.badSource, "error 499", "Token Required") {
            _ = try await Imported(#"{"error": {"code": 499, "message": "Token Required"}}"#, as: "a.json")
        }
        await expectError(.badSource, "import the layer's URL") {
            _ = try await Imported(#"{"currentVersion": 11, "fields": []}"#, as: "a.json")
        }
        await expectError(.badSource, "\"2229\"", "needs PROJ") {
            _ = try await Imported(
                #"{"spatialReference": {"wkid": 2229}, "features": [{"attributes": {}}]}"#, as: "a.json")
        }
    }

    @Test func aSavedPageOfALongerReplyRemovesNothing() async throws {
        func reply(_ ids: [Int], more: Bool) -> String {
            let features = ids.map { #"{"attributes": {"FID": \#($0)}, "geometry": {"x": 1, "y": 2}}"# }.joined(
                separator: ",")
            return #"{"objectIdFieldName": "FID", "features": [\#(features)], "exceededTransferLimit": \#(more)}"#
        }
        let imported = try await Imported(reply([1, 2, 3], more: false), as: "a.json")
        _ = try imported.scratch.file("a.json", reply([1], more: true))
        let report = try await imported.store.refreshSources()
        #expect(report.removed == 0 && report.warnings.first?.contains("only one page") == true)
        _ = try imported.scratch.file("a.json", reply([1], more: false))
        #expect(try await imported.store.refreshSources().removed == 2)
    }
}
