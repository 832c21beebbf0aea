import Foundation
import Testing

@testable import AmbitMap

struct Shop: Identifiable, Equatable {
    let id: Int
    var coordinate: Coordinate
}

func shops(at places: [Coordinate]) -> ArraySource<Shop> {
    ArraySource(
        places.enumerated().map { Shop(id: $0, coordinate: $1) }, position: \.coordinate, name: { "Shop \($0.id)" })
}

@MainActor @Suite(.timeLimit(.minutes(5))) struct ArraySourceTests {
    @Test func aViewThatNamesAnArrayFollowsItsCameraAndItsValues() async throws {
        let source = shops(at: [at(0, 0), at(2, 2), at(40, 40)])
        let map = LiveView(source.query(), source: source, environment: SourceState(shops(at: [])))
        await map.settle()
        #expect(map.results.rows == source.values && map.results.error == nil)
        await map.moveCamera(to: CameraRect(center: at(0, 0), degreesWide: 10))
        #expect(Set(map.results.drawing.items(selecting: nil).map(\.title)) == ["Shop 0", "Shop 1"])

        let subscription = map.results.live
        source.values[2].coordinate = at(-2, -2)
        await map.settle { $0.markers.count == 3 }
        let marker = try #require(map.results.markers.first { $0.name == "Shop 2" })
        let pressed: Shop = await withCheckedContinuation { sheet in
            map.results.longPressed(marker) { sheet.resume(returning: $0) }
        }
        #expect(pressed == source.values[2] && map.results.live === subscription)
    }

    @Test func aViewThatIsGivenAnArrayKeepsOneSourceAndARedrawChangesNothing() async throws {
        let results = LiveResults<Shop>(taps: TapRecognizer())
        var (array, made) = ([Shop(id: 1, coordinate: at(1, 1))], [ArraySource<Shop>]())
        func redraw() async throws -> Int64 {
            results.update(ArraySource.query(viewport: nil, where: nil), over: array, isInBackground: false) {
                made.append(ArraySource(array, position: \.coordinate))
                return made[0]
            }
            while results.rows != array { try await Task.sleep(for: .milliseconds(2)) }
            return try made[0].withSnapshot(\.version)
        }
        let first = try await redraw()
        #expect(try await redraw() == first)
        array.append(Shop(id: 2, coordinate: at(2, 2)))
        #expect(try await redraw() > first && made.count == 1)
    }

    @Test func anotherSourceReplacesTheSubscriptionAndNoneIsAnError() async {
        let view = LiveView(Query())
        #expect(view.results.error == .noSource && !view.results.isLoading)
        for count in [1, 2] {
            view.source = shops(at: Array(repeating: at(1, 1), count: count))
            await view.settle()
            #expect(view.results.count == count && view.results.error == nil)
        }
    }

    @Test func anArrayThatCannotBeIndexedIsAnErrorUntilItIsRepaired() async {
        let source = shops(at: [at(91, 0)])
        let view = LiveView(source.query(), source: source)
        await view.settle()
        #expect(view.results.error?.kind == .invalidCoordinate)
        source.values[0].coordinate = at(1, 0)
        await view.settle { $0.count == 1 }
        #expect(view.results.error == nil)
    }

    @Test func aLongPressThatFailsIsAnErrorUntilTheMapMoves() async throws {
        let source = shops(at: [at(0, 0)])
        let otherType = Query<Int>(viewport: nil, layers: nil, filter: nil) { _ in throw AmbitError(.wrongType, "No.") }
        let map = LiveView(otherType, source: source)
        await map.settle()
        #expect(map.results.error == nil)
        map.results.longPressed(try #require(map.results.markers.first)) { _ in }
        await map.settle { $0.error?.kind == .wrongType }
        await map.moveCamera(to: CameraRect(center: at(0, 0), degreesWide: 10))
        #expect(map.results.error == nil)
    }

    @Test func aGestureThatOutrunsTheQueriesStillShowsFramesAndEndsOnItsLastCamera() async {
        let source = shops(at: [at(45, -75), at(46, -74), at(47, -73)])
        let map = LiveView(source.query(), source: source)
        await map.moveCamera(to: CameraRect(center: at(0, 0), degreesWide: 10))
        func camera(_ step: Int) -> Viewport {
            Viewport(bounds: Bounds(west: -80 - Double(step) / 1e7, south: 40, east: -70, north: 50), zoom: 5)
        }
        for step in 0..<3 { map.results.follow(camera: camera(step)) }
        #expect(map.results.live?.query.viewport == camera(2), "A camera that waited could not cancel a slow query.")

        var step = 3
        while map.results.count == 0, !Task.isCancelled {
            step += 1
            map.results.follow(camera: camera(step))
            await Task.yield()
        }
        #expect(map.results.count == 3)
        map.results.follow(camera: camera(0))
        await map.moveCamera(to: CameraRect(center: at(0, 1), degreesWide: 10))
        #expect(map.results.count == 0 && !map.results.isLoading)
    }

    @Test func aNumberThatIsNoneDoesNotRedrawForEver() async {
        let source = shops(at: [at(1, 1)])
        var broken = source.query()
        broken.viewport = Viewport(bounds: .world, zoom: .nan)
        let view = LiveView(broken, source: source)
        await view.settle()
        view.query = broken
        #expect(view.results.error?.kind == .invalidRequest && !view.results.isLoading)
    }
}
