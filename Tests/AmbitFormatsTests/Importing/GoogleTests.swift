import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct GoogleTests {
    @Test func recordsKeepTheirDevicesApartAndMendUnsignedCoordinates() async throws {
        let imported = try await Imported(
            """
            \u{FEFF}{"locations": [
              {"latitudeE7": 405000000, "longitudeE7": 3522467296, "accuracy": 12, "velocity": 3, "deviceTag": 7,
               "activity": [{"timestamp": "1999-01-01T00:00:00Z", "activity": []}], "timestamp": "2021-05-01T10:00:00Z"},
              {"timestampMs": "1619863260000", "latitudeE7": 405100000, "longitudeE7": -772500000, "deviceTag": 7},
              {"timestamp": "1619863230", "latitudeE7": 3959967296, "longitudeE7": 1512000000, "deviceTag": -9},
              {"timestamp": "2021-05-01T10:03:00Z", "deviceTag": 7}]}
            """, as: "Standortverlauf.json")
        let rows = try await imported.rows()
        #expect(rows.map(\.coordinate) == [at(40.5, -77.25), at(40.51, -77.25), at(-33.5, 151.2)])
        #expect(rows.map(\.time) == ["10:00:00", "10:01:00", "10:00:30"].map { date("2021-05-01T\($0)Z") })
        #expect(rows[0].fields == ["accuracy": .integer(12), "speed": .integer(3), "device": .text("7")])
        #expect(try await imported.frame(-180, -80, 180, 80, zoom: 2).lines.count == 2)
        #expect(imported.report.skipped == 1)
        #expect(imported.report.warnings.first?.contains("location 4 (line 6)") == true)
    }

    @Test func semanticHistoryGivesVisitsActivitiesAndPaths() async throws {
        let imported = try await Imported(
            """
            {"timelineObjects": [
              {"placeVisit": {"location": {"name": "Library", "address": "1 High St", "semanticType": "TYPE_WORK"},
                "centerLatE7": 405000000, "centerLngE7": -772500000, "visitConfidence": 90,
                "otherCandidateLocations": [{"latitudeE7": 1, "longitudeE7": 1}],
                "childVisits": [{"location": {"name": "Café"}}],
                "duration": {"startTimestampMs": "1619863200000", "endTimestampMs": "1619866800000"}}},
              {"activitySegment": {"startLocation": {"latitudeE7": 405000000, "longitudeE7": -772500000}, "endLocation": {},
                "duration": {"startTimestamp": "2021-05-01T11:00:00Z", "endTimestamp": "2021-05-01T11:30:00Z"},
                "distance": 1800, "activityType": "IN_BUS",
                "waypointPath": {"waypoints": [{"latE7": 405000000, "lngE7": -772500000}, {"latE7": 406000000, "lngE7": -772500000}]},
                "simplifiedRawPath": {"points": [{"latE7": 405500000, "lngE7": -772500000, "accuracyMeters": 9,
                  "timestamp": "2021-05-01T11:10:00Z"}]}}}]}
            """, as: "May.json")
        #expect(
            try await imported.store.layerCounts() == ["May track 2", "May_visits places 1", "May_activities places 1"])
        let visit = try #require(await imported.rows(in: "May_visits").first)
        #expect(
            (visit.name, visit.coordinate, visit.time) == ("Library", at(40.5, -77.25), date("2021-05-01T10:00:00Z")))
        #expect(visit.fields["end_time"] == .time(date("2021-05-01T11:00:00Z")))
        #expect(
            ["type", "includes", "minutes"].map { visit.fields[$0] } == [.text("Work"), .text("Café"), .integer(60)])
        let journey = try #require(await imported.rows(in: "May_activities").first).fields
        #expect(
            ["type", "distance", "start_latitude"].map { journey[$0] } == [
                .text("In bus"), .integer(1800), .number(40.5),
            ])
        #expect(journey["route"] == .text("LINESTRING (-77.25 40.5, -77.25 40.6)"))
        #expect(imported.report.warnings.isEmpty)
    }

    @Test func timelineEditsCountAccuracyInMillimetres() async throws {
        let imported = try await Imported(
            """
            {"timelineEdits": [{"deviceId": "1", "placeAggregates": {}}, {"deviceId": "1", "rawSignal": {"signal": {"wifiScan": {}}}},
              {"deviceId": "1", "rawSignal": {"signal": {"position": {"point": {"latE7": 405000000, "lngE7": -772500000},
                "accuracyMm": 12500, "timestamp": "2021-05-01T11:10:00.250Z"}}}}]}
            """, as: "edits.json")
        #expect(try await imported.values("accuracy") == [.number(12.5)])
        #expect(imported.report.skipped == 2)
    }

    static let android = """
        {"semanticSegments": [
          {"startTime": "2024-03-09T08:00:00.000Z", "endTime": "2024-03-09T09:00:00.000Z",
           "startTimeTimezoneUtcOffsetMinutes": -300,
           "visit": {"hierarchyLevel": 0, "topCandidate": {"semanticType": "HOME", "placeLocation": {"latLng": "40.5°, -77.25°"}}}},
          {"startTime": "2024-03-09T09:00:00.000Z", "endTime": "2024-03-09T09:20:00.000Z", "activity": {"distanceMeters": 1881.0,
           "start": {"latLng": "40.5°, -77.25°"}, "end": {"latLng": "40.6°, -77.25°"}, "topCandidate": {"type": "IN_PASSENGER_VEHICLE"}}},
          {"startTime": "2024-03-09T08:00:00.000Z", "endTime": "2024-03-09T10:00:00.000Z", "timelinePath": [
            {"point": "40.52°, -77.25°", "time": "2024-03-09T09:05:00.000Z"}, {"point": "40.51°, -77.25°", "time": "2024-03-09T09:05:00.000Z"}]}]}
        """
    static let iOS = """
        [{"startTime": "2024-03-09T03:00:00.000-05:00", "endTime": "2024-03-09T04:00:00.000-05:00",
          "visit": {"hierarchyLevel": "0", "topCandidate": {"semanticType": "Home", "placeLocation": "geo:40.5,-77.25"}}},
         {"startTime": "2024-03-09T09:00:00.000Z", "endTime": "2024-03-09T09:20:00.000Z", "activity": {"distanceMeters": "1881.000000",
          "start": "geo:40.5,-77.25", "end": "geo:40.6,-77.25,12", "topCandidate": {"type": "in passenger vehicle"}}},
         {"startTime": "2024-03-09T08:00:00.000Z", "endTime": "2024-03-09T10:00:00.000Z", "timelinePath": [
           {"point": "geo:40.52,-77.25", "durationMinutesOffsetFromStartTime": "65"},
           {"point": "geo:40.51,-77.25", "durationMinutesOffsetFromStartTime": "65"}]}]
        """

    @Test(arguments: [android, iOS]) func bothPhonesTellTheSameDay(export: String) async throws {
        let imported = try await Imported(export, as: "day.json")
        let fixes = try await imported.rows(in: "day")
        #expect(fixes.map(\.coordinate?.latitude) == [40.5, 40.6, 40.52, 40.51])
        #expect(fixes.map(\.time) == ["00", "20", "05", "05"].map { date("2024-03-09T09:\($0):00Z") })
        #expect(
            try imported.scratch.sql("SELECT type, time, ambit_utc_offset, latitude FROM day_visits") == [
                "Home|1709971200|-18000|40.5"
            ])
        #expect(try imported.scratch.sql("SELECT type, distance FROM day_activities") == ["In passenger vehicle|1881"])
    }

    @Test func aLaterExportRevisesVisitsAndNeverRemovesHistory() async throws {
        let imported = try await Imported(Self.android, as: "day.json")
        let revised = Self.android.replacing("HOME", with: "WORK").replacing(
            "\"timelinePath\"", with: "\"timelineMemory\"")
        _ = try imported.scratch.file("day.json", revised)
        let report = try await imported.store.refreshSources()
        #expect((report.places, report.updated, report.removed) == (0, 1, 0))
        #expect(try await imported.rows(in: "day").count == 4)
    }

    @Test func savedPlacesOldAndNew() async throws {
        func feature(_ point: String, _ properties: String) -> String {
            "{\"type\": \"Feature\", \"geometry\": {\"type\": \"Point\", \"coordinates\": \(point)}, \"properties\": {\(properties)}}"
        }
        let new = [
            feature(
                "[2.5, 48.5]",
                #""google_maps_url": "http://maps.google.com/?cid=1", "location": {"name": "Mill", "address": "Rue 1"}"#
            ),
            feature("[0, 0]", #""google_maps_url": "http://maps.google.com/?q=40.5,-77.25", "Comment": "No location""#),
            feature("[0, 0]", #""google_maps_url": "http://maps.google.com/?cid=3""#),
        ]
        let rows = try await Imported("[\(new.joined(separator: ","))]", as: "saved.json").rows()
        #expect(rows.map(\.coordinate) == [at(48.5, 2.5), at(40.5, -77.25), nil])
        #expect((rows[0].name, rows[0].fields["address"]) == ("Mill", .text("Rue 1")))
        let unlinked = feature("[0, 0]", #""location": {"name": "Well"}"#)
        let first = try await Imported("[\(unlinked), \(new[0])]", as: "saved.json").rows()[0]
        #expect((first.name, first.coordinate) == ("Well", nil))
        let old = feature(
            "[0, 0]",
            #""Google Maps URL": "u", "Title": "Mill", "Location": {"Geo Coordinates": {"Latitude": "48.5", "Longitude": "2.5"}}"#
        )
        #expect(
            try await Imported(old, as: "saved.json").rows().map { "\($0.name ?? "") \($0.coordinate?.longitude ?? 0)" }
                == ["Mill 2.5"])
    }

    @Test func savedListsPlaceTheirDroppedPins() async throws {
        let list =
            "Title,Note,URL\nDropped pin,,\"https://www.google.com/maps/search/40.5,-77.25\"\nMill,,https://www.google.com/maps/place/Mill"
        #expect(try await Imported(list).rows().map(\.coordinate) == [at(40.5, -77.25), nil])
    }
}
