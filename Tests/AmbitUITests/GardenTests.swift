import AmbitExplorer
import AmbitSupport
import Foundation
import Testing

@testable import AmbitMap
@testable import AmbitUI
@testable import TestSupport

extension ExplorerModel {
    fileprivate func settle() async { await until { !isBusy } }

    fileprivate var inView: Int? { screen?.panel.counts.first?.inView }

    /// What the map does when the model sends it somewhere: it goes there, and reports its camera.
    fileprivate func fly() async {
        await settle()
        let tracker = CameraTracker()
        _ = tracker.resized(to: .phone)
        if let viewport = cameraBounds.flatMap({ tracker.cameraMoved(to: CameraRect($0)) }) {
            cameraRested(at: viewport)
        }
        await settle()
    }
}

@MainActor @Suite(.timeLimit(.minutes(5))) struct GardenTests {
    private let scratch: Scratch

    init() throws { scratch = try Scratch() }

    private func launch(selecting record: RecordID? = nil) async throws -> ExplorerModel {
        let store = try #require(await scratch.launch(importing: gardenSample).store)
        let model = ExplorerModel(store: store, selecting: record)
        // The view's appearance and its map's size come in one update, in either order.
        model.open()
        model.resize(to: .phone)
        model.cameraRested(at: Viewport(bounds: .world, zoom: 1))
        await model.fly()
        return model
    }

    @Test func threeThousandPlantsAreAFewAnnotationsAndATapLeadsToOnesDetails() async throws {
        let model = try await launch()
        #expect(model.inView == 2999 && model.screen?.panel.countsText == "2,999 of 3,000 places")
        #expect(model.items.count < 300 && model.items.map(\.marker.count).reduce(0, +) >= 2999)

        model.area = "Rose Walk"
        await model.fly()
        #expect(model.inView == 219 && model.area == "Rose Walk")
        while !model.items.contains(where: { !$0.isCluster }), !Task.isCancelled {
            let cameraRequestCount = model.cameraRequestCount
            model.tapped(try #require(model.items.first).marker)
            await model.fly()
            try #require(model.cameraRequestCount == cameraRequestCount + 1)
        }
        let (plant, before) = try (#require(model.items.first { !$0.isCluster }), model.items)
        model.tapped(plant.marker)
        await model.settle()
        #expect(model.screen?.details?.row?.title.text == plant.title && plant.colour != nil)
        #expect(zip(before, model.items).filter { $0 != $1 }.map(\.1.id) == [plant.id] && model.standaloneMarker == nil)

        model.send(.showAllPressed)
        await model.fly()
        #expect(model.standaloneMarker?.coordinate == plant.marker.coordinate)
    }

    @Test func itStartsWhereTheSettingsSayAndSaysSoIfThatAreaIsGone() async throws {
        let model = try await launch()
        model.area = "Pinetum"
        await model.fly()
        let (left, resumed) = try (#require(model.screen?.state.camera), #require(await launch().screen?.state.camera))
        #expect(abs(left.zoom - resumed.zoom) < 0.01 && abs(left.center.latitude - resumed.center.latitude) < 1e-5)

        model.start = .lastArea
        model.area = "Prairie"
        await model.settle()
        #expect(try await launch().area == "Prairie")
        model.fixedArea = "Fern Glen"
        await model.settle()
        #expect(try await launch().inView == 170 && model.start == .fixedArea)

        try Outsider(scratch).run("UPDATE garden SET Location = 'Fernery' WHERE Location = 'Fern Glen'")
        await until { model.fixedArea == nil }
        let fallback = try await launch()
        #expect(fallback.inView == 2999 && fallback.banner?.text.contains("no longer exists") == true)
    }

    @Test func theListGrowsAndTheSliderAndTheSearchNarrowIt() async throws {
        let model = try await launch()
        model.rowAppeared(try #require(model.content?.rows.last))
        await model.settle()
        #expect(model.content?.rows.count == 100 && model.sliderResetValue == 0)

        for least in [3.0, 7, 10.02] { model.sliderMoved(to: least) }
        await model.settle()
        #expect(
            model.screen?.state.filters.low == 10 && model.content?.rows.count == 50 && model.sliderResetValue == nil)
        #expect(model.measureText.hasPrefix("Height (m) from 10, average "))
        model.send(.rangeChanged(low: 5000, high: nil))
        await model.settle()
        #expect(model.emptyListText == "Nothing here passes the filters.")
        model.sliderMoved(to: 0)

        for text in ["o", "oa", "", "oak"] { model.searchFieldChanged(to: text) }
        await model.settle()
        #expect(model.screen?.results?.isEmpty == false && model.searchResetCount == 0)
        let oaks = try #require(model.screen?.results?.map(\.id))
        model.send(.searchSubmitted)
        await model.settle()
        #expect(model.screen?.results == nil && model.screen?.panel.filters.map(\.title) == ["Search: oak"])
        #expect(model.content?.rows.prefix(oaks.count).map(\.id) == oaks && model.inView != 2999)
        model.send(.recordVisited(id: oaks[0]))
        await model.settle()
        #expect(model.searchResetCount == 1 && model.screen?.details != nil)
    }

    @Test func aRecordsDetailsStandAloneAndItsSheetSavesOrStaysOpen() async throws {
        let model = try await launch(selecting: RecordID("1-7"))
        model.send(.editPressed(id: try #require(model.screen?.details?.row?.id)))
        await model.settle()
        var entries = try #require(model.screen?.state.form?.entries)
        let height = try #require(entries.firstIndex { $0.field == "Height_m" })
        (entries[0].text, entries[height].text) = ("Renamed", "tall")
        model.save(entries)
        await model.settle()
        #expect(model.isEditing && model.screen?.state.form?.problemField == "Height_m")
        entries[height].text = "12"
        model.save(entries)
        await model.settle()
        #expect(
            !model.isEditing && model.screen?.details?.row?.title.text == "Renamed" && model.banner?.offersUndo == true)

        model.send(.editPressed(id: try #require(RecordID("1-7"))))
        await model.settle()
        model.isEditing = false
        #expect(!model.isEditing)
        await model.settle()
        #expect(model.screen?.state.form == nil && model.banner == nil)
    }

    @Test func aPinIsDroppedAndALongPressEditsIt() async throws {
        let model = ExplorerModel(store: try .inMemory())
        model.resize(to: .phone)
        await model.fly()
        #expect(model.emptyListText == "This store has no records yet." && model.showsMap)
        model.send(.addPressed)
        await model.settle()
        #expect(model.banner?.text == "Tap the map to drop a pin.")
        model.send(.mapPressed(at: at(10, 10)))
        await model.settle()
        #expect(model.standaloneMarker?.coordinate == at(10, 10))
        model.closeForm()
        await model.settle()
        #expect(model.items.isEmpty && model.standaloneMarker == nil)
        model.send(.pinDropped(at: at(10, 10)))
        model.save([])
        await model.settle()
        let pin = try #require(model.items.first)
        #expect(!model.isEditing && pin.marker.coordinate == at(10, 10))
        model.longPressed(pin.marker)
        await model.settle()
        #expect(model.isEditing && model.screen?.state.form?.id == pin.marker.recordID)
    }

    @Test func aReleasedExplorerLetsGoOfItsStore() async throws {
        let store = try Store.inMemory()
        var model: ExplorerModel? = ExplorerModel(store: store)
        model?.open()
        await model?.settle()
        #expect(store.listenerCount == 1)
        model = nil
        while store.listenerCount > 0, !Task.isCancelled { await Task.yield() }
        #expect(store.listenerCount == 0)
    }

    @Test func theExplorerRestsInTheBackgroundAndThenCatchesUp() async throws {
        let store = try Store.inMemory()
        let model = ExplorerModel(store: store)
        model.resize(to: .phone)
        await model.settle()
        model.sceneChanged(isInBackground: true)
        // iOS lays a view out again for its snapshots.
        model.resize(to: .phone)
        while store.listenerCount > 0, !Task.isCancelled { await Task.yield() }
        try await store.append([Fix(at(1, 1))], to: "trail")
        #expect(!model.isBusy && model.screen?.panel.layers.count == 0)
        for _ in 0..<2 { model.sceneChanged(isInBackground: false) }
        await model.settle()
        #expect(model.screen?.panel.layers.count == 1 && store.listenerCount == 1)
    }

    @Test func aFailedRefreshAndALostStoreAreShown() async throws {
        let source = scratch.folder.appending(path: "plants.csv")
        try Data("name,lat,lon\nOak,1,1".utf8).write(to: source)
        let model = ExplorerModel(store: try #require(await scratch.launch(importing: source).store))
        model.open()
        await model.settle()
        try FileManager.default.removeItem(at: source)
        await model.refresh(layer: try #require(model.content?.sheet.sources.first?.layer))
        #expect(model.banner?.isProblem == true && model.inView == 1 && !model.isRefreshing)

        try FileManager.default.removeItem(at: scratch.url)
        model.send(.showAllPressed)
        await model.settle()
        #expect(model.banner?.text.contains("moved, replaced or deleted") == true && model.inView == 1)
    }

    @Test func ofADragOnlyTheNewestCameraWaitsButEveryPressDoes() {
        func moved(_ zoom: Double) -> ExplorerAction {
            .cameraMoved(to: Viewport(bounds: .world, zoom: zoom), size: .init(width: 1, height: 1))
        }
        var queue = ActionQueue()
        let actions: [ExplorerAction] = [
            .refreshed, moved(1), .cameraRested, .refreshed, moved(2), .addPressed, .addPressed, moved(3), moved(4),
            .searchTyped(text: "a"), .searchTyped(text: "ab"), .refreshed,
        ]
        for action in actions { queue.add(action) }
        #expect(queue.actions == [moved(2), .addPressed, .addPressed, moved(4), .searchTyped(text: "ab")])
        queue.removeCameraActions()
        #expect(queue.actions == [.addPressed, .addPressed, .searchTyped(text: "ab")])
    }

    /// While every reader of the store is taken, a step is as slow as the test likes.
    @Test func aSlowStepIsCancelledByAnActionThatSupersedesItAndByNoOther() async throws {
        let store = try Store.inMemory { try $0.addPlace(at: at(1, 1), to: "pins") }
        let model = ExplorerModel(store: store)
        model.resize(to: .phone)
        await model.settle()

        func shownSearches(whenTyping text: String, then next: ExplorerAction) async throws -> [String] {
            let (readerCount, taken, release) = (2 * QueryExecutor.limit, Locked(0), DispatchSemaphore(value: 0))
            for _ in 0..<readerCount {
                Thread.detachNewThread {
                    try? store.read { _ in
                        taken.withLock { $0 += 1 }
                        release.wait()
                    }
                }
            }
            while taken.value < readerCount { try await Task.sleep(for: .milliseconds(5)) }
            model.searchFieldChanged(to: text)
            // The first wait lets the step start, and the second outlasts its grace period.
            for wait in [1, 150] { try await Task.sleep(for: .milliseconds(wait)) }
            model.enqueue(next)
            for _ in 0..<readerCount { release.signal() }
            var shown = [model.screen?.state.search ?? ""]
            await until {
                shown.append(model.screen?.state.search ?? "")
                return !model.isBusy
            }
            #expect(model.error == nil)
            return shown.uniqued()
        }
        #expect(try await shownSearches(whenTyping: "a", then: .searchTyped(text: "ab")) == ["", "ab"])
        #expect(try await shownSearches(whenTyping: "abc", then: .sortReversed) == ["ab", "abc"])
    }

    @Test func valuesAreSpelledForTheUser() throws {
        let (german, american) = (Locale(identifier: "de_DE"), Locale(identifier: "en_US"))
        let hawaii = try #require(TimeZone(secondsFromGMT: -36_000))
        #expect(ShownValue.number(value: 1234.5).text(locale: german, zone: hawaii) == "1.234,5")
        #expect(ShownValue.time(seconds: 0, isBareDay: true).text(locale: american, zone: hawaii) == "Jan 1, 1970")
        #expect(ShownValue.time(seconds: 0, isBareDay: false).text(locale: american, zone: hawaii).hasPrefix("Dec 31"))
        let (local, metric) = (ExplorerSettings([:]), ExplorerSettings(["units": "metric"]))
        #expect([30.48, 3218.7].map { local.distanceText(metres: $0, locale: american) } == ["100 ft", "2 mi"])
        #expect([30.48, 3218.7].map { metric.distanceText(metres: $0, locale: american) } == ["30 m", "3.2 km"])
    }

    @Test func thePanelIsUnderTheMapOrBesideItOrAlone() {
        let (tall, wide) = (
            PanelLayout(width: 400, height: 800, showsMap: true), PanelLayout(width: 1000, height: 600, showsMap: true)
        )
        #expect((tall.width, tall.height, tall.trailing, tall.bottom) == (400, 360, 0, 360))
        #expect((wide.width, wide.height, wide.trailing, wide.bottom) == (380, 600, 380, 0))
        #expect(PanelLayout(width: 400, height: 800, showsMap: false).height == 800)
        let aboveKeyboard = PanelLayout(width: 375, height: 343, showsMap: true)
        #expect(aboveKeyboard.width == 375 && aboveKeyboard.trailing == 0)
    }
}
