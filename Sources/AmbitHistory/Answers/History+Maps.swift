import AmbitStore
import AmbitSupport

extension History {
    /// A route's vertices are no nearer to each other than this many points, and there are no more than so many.
    private static let (routeDetail, vertexBudget) = (1.0, 50_000)

    /// Nothing is known of where a gap went, so it adds nothing. With modes, stays add nothing either.
    package func heatMap(of weight: HeatMap.Weight, in viewport: Viewport, cellSize: Double = 4) throws -> HeatMap {
        var checked = Query(viewport: viewport)
        checked.density = Density(cellSize: cellSize)
        try checked.checkNumbers()
        let (raster, paths, episodes) = (
            Raster(over: viewport, cellSize: cellSize), try itinerary.paths(in: snapshot), episodes
        )
        let (period, isDrawn, hasStays) = (period, try drawingTest(), weight == .time && query.modes == nil)
        let parts = try parallelMap(trips(dividedInto: 4), ifMoreThan: 1) { part in
            try snapshot.cancellation?.check()
            // For passages, each cell also has the last leg that went through it.
            var cells = [(value: Double, leg: Int)](repeating: (0, -2), count: raster.width * raster.height)
            for index in part {
                var isNear = false
                raster.rect.forEachShift(touching: paths.paths[index].box) { _ in isNear = true }
                guard isNear, episodes[index].kind == .leg || hasStays && episodes[index].kind == .stay, isDrawn(index)
                else { continue }
                if weight == .time {
                    let seconds =
                        episodes[index].kind == .stay ? period.seconds(of: episodes[index]) : episodes[index].seconds
                    raster.forEachCell(of: paths.paths[index], in: paths) { cells[$0].value += seconds * $1 }
                    continue
                }
                // A cell that the leg before has reached too is still the same passage.
                let since = episodes.startsTrip(at: index) ? index : index - 1
                raster.forEachCell(of: paths.paths[index], in: paths) { cell, _ in
                    cells[cell] = (cells[cell].value + (cells[cell].leg < since ? 1 : 0), index)
                }
            }
            return cells
        }
        let values = (0..<raster.width * raster.height).map { cell in Float(parts.reduce(0) { $0 + $1[cell].value }) }
        return HeatMap(bounds: raster.bounds, width: raster.width, height: raster.height, values: values)
    }

    /// The travel in view, by mode. A leg is left out if later ones of its mode cover all of it on the screen.
    package func routes(in viewport: Viewport) throws -> [RouteLine] {
        try Query(viewport: viewport).checkNumbers()
        let (paths, isDrawn) = (try itinerary.paths(in: snapshot), try drawingTest())
        let candidates = period.indices(in: episodes).filter { episodes[$0].kind != .stay && isDrawn($0) }
        var detail = Self.routeDetail
        while true {
            try snapshot.cancellation?.check()
            let raster = Raster(over: viewport, cellSize: 2 * detail)
            let legs = uncovered(candidates, of: paths, on: raster)
            let lines = lines(
                of: legs, in: paths, on: raster, tolerance: detail / Viewport.worldWidth(at: viewport.zoom))
            if lines.reduce(0, { $0 + $1.coordinates.count }) <= Self.vertexBudget || raster.scale <= 1 { return lines }
            detail *= 2
        }
    }

    private func uncovered(_ legs: [Int], of paths: TravelPaths, on raster: Raster) -> [Int] {
        var covered = [UInt16](repeating: 0, count: raster.width * raster.height)
        let episodes = episodes
        return legs.reversed().filter { index in
            let bit = UInt16(1) << (episodes[index].mode.number + (episodes[index].kind == .gap ? 8 : 0))
            var missing: UInt16 = 0
            raster.forEachCell(of: paths.paths[index], in: paths) { cell, _ in
                missing |= bit & ~covered[cell]
                covered[cell] |= bit
            }
            // Among few legs, one that lies within the last cell of its neighbour still has to join the next.
            if legs.count <= 2000 { raster.rect.forEachShift(touching: paths.paths[index].box) { _ in missing = bit } }
            return missing != 0
        }.reversed()
    }

    private func lines(of legs: [Int], in paths: TravelPaths, on raster: Raster, tolerance: Double) -> [RouteLine] {
        var runs: [(last: Int, points: [MapPoint])] = []
        for index in legs {
            let (leg, path) = (episodes[index], paths.paths[index])
            let goesOn =
                runs.last?.last == index - 1 && !leg.followsBreak
                && (episodes[index - 1].mode, episodes[index - 1].kind) == (leg.mode, leg.kind)
            if !goesOn { runs.append((index, [paths.firstPoint(of: path)])) }
            let shift = ((runs[runs.count - 1].points.last?.x ?? 0) - paths.firstPoint(of: path).x).rounded()
            runs[runs.count - 1].last = index
            paths.forEachSegment(of: path) { _, end in
                runs[runs.count - 1].points.append(MapPoint(x: end.x + shift, y: end.y))
                return true
            }
        }
        return runs.map { last, points in
            RouteLine(
                mode: episodes[last].mode, isGap: episodes[last].kind == .gap,
                coordinates: simplified(points, tolerance: tolerance / 2).map { $0.coordinate(decimals: 6) })
        }
    }

    /// Returns a function that tells whether an episode is of the query's days and modes.
    private func drawingTest() throws -> (_ episode: Int) -> Bool {
        let (chosen, episodes, period) = (
            query.region == nil && query.bounds == nil ? nil : try chosenDays(), episodes, period
        )
        let modes = TravelMode.allCases.map { query.modes?.contains($0) != false }
        let isOpen = query.start == nil && query.end == nil && chosen == nil
        return { index in
            guard episodes[index].kind == .stay || modes[episodes[index].mode.number] else { return false }
            return isOpen || period.days(of: episodes[index]).contains { chosen?.contains($0) != false }
        }
    }

    /// The period's episodes in a few parts for as many cores, each of whole trips.
    private func trips(dividedInto count: Int) -> [Range<Int>] {
        let all = period.indices(in: episodes)
        guard all.count > 4000 else { return [all] }
        let cuts = (1..<count).map { part in
            (all.lowerBound + all.count * part / count..<all.upperBound).first(where: episodes.startsTrip)
                ?? all.upperBound
        }
        return zip([all.lowerBound] + cuts, cuts + [all.upperBound]).map { $0..<$1 }
    }
}
