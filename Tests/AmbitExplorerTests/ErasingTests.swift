import Ambit
import AmbitExplorer
import Foundation
import Testing

@testable import TestSupport

@Suite struct ExplorerErasingTests {
    private func shops() async throws -> Imported {
        try await Imported(
            "name,price,time,lat,lon\na,1,2022-03-01,1,1\nb,5,2022-03-01,2,2\nc,9,2022-03-02,3,3\nd,9,2022-03-01,50,50"
        ) { $0.tableKind = .places }
    }

    @Test func onlyWhatWasInViewWhenAskedIsErasedAndOnlyOnceConfirmed() async throws {
        let data = try await shops()
        let deleted = try await data.rows()[2].id
        var window = try Window(on: data.store, link: "at=2,2,6&measure=price&min=2&to=2022-03-01")
        try window.send(.deletePressed(id: deleted), .erasePressed(scope: .view), .dismissed, .eraseConfirmed)
        #expect(try await data.rows().count == 3)
        try window.send(.erasePressed(scope: .view))
        #expect(window.state.erasure?.contents == "1 place")
        try window.send(.cameraMoved(to: Viewport(bounds: .world, zoom: 1), size: Window.size), .eraseConfirmed)
        try window.send(.restorePressed(id: deleted))
        #expect(try await data.rows().map(\.name) == ["a", "c", "d"])
    }

    @Test func anErasureWhoseFilterNoLongerAppliesIsRefused() async throws {
        let data = try await shops()
        var window = try Window(on: data.store, link: "at=2,2,6&is.name=a")
        try window.send(.erasePressed(scope: .view))
        try data.scratch.sql("UPDATE data SET name = 'z' WHERE name = 'a'")
        try window.send(.eraseConfirmed)
        #expect(try await data.rows().count == 4)

        try await data.store.edit { try $0.addField("note", type: .text, to: "data") }
        window = try Window(on: data.store, link: "at=2,2,6&is.note=")
        try window.send(.erasePressed(scope: .view))
        try data.scratch.sql("ALTER TABLE data RENAME note TO remark")
        try window.send(.eraseConfirmed)
        #expect(try await data.rows().count == 4 && window.screen.notice?.isProblem == true)
    }
}
