import AmbitStore

extension FeatureGeometry {
    init(esri geometry: JSONNode, hasHeights: Bool = false) {
        self.init()
        func paths(_ plain: String, _ curved: String) -> [[Coordinate]] {
            geometry[plain].or(geometry[curved]).elements.map(EsriPath.vertices).filter { !$0.isEmpty }
        }
        if let x = geometry["x"].double, let y = geometry["y"].double {
            points.append((Coordinate(latitude: y, longitude: x), geometry["z"].double ?? .nan))
        }
        for point in geometry["points"].elements {
            let height = hasHeights || geometry["hasZ"].isTrue ? point.elements.dropFirst(2).first?.double : nil
            points.append((EsriPath.vertex(point), height ?? .nan))
        }
        add(lines: paths("paths", "curvePaths"))
        add(polygons: Ring.polygons(from: paths("rings", "curveRings")))
    }
}

/// One of the rings that Esri lists for a polygon, in no order: clockwise ones are outer, and the others holes.
private struct Ring {
    let vertices: [Coordinate]
    /// Positive if it runs anticlockwise.
    let area: Double
    let box: Bounds?

    /// Each is an outer ring and then its holes, turned round as GeoJSON has them.
    static func polygons(from paths: [[Coordinate]]) -> [[[Coordinate]]] {
        let rings = paths.map(Ring.init)
        let outers = rings.filter { !($0.area > 0) }
        var polygons = outers.map { [Array($0.vertices.reversed())] }
        for hole in rings where hole.area > 0 {
            // It may touch its outer ring, and that may be an island in another hole: so the best fit, then the smallest.
            let fits = outers.indices.map { (-outers[$0].countInside(of: hole), -outers[$0].area, $0) }
            if let best = fits.filter({ $0.0 < 0 && $0.1 >= hole.area }).min(by: <) {
                polygons[best.2].append(hole.vertices.reversed())
            } else {
                polygons.append([hole.vertices])
            }
        }
        return polygons
    }

    private init(_ vertices: [Coordinate]) {
        let first = vertices[0]
        self.vertices = vertices
        box = Geometry(lines: [vertices]).plainBounds
        area = zip(vertices, vertices.dropFirst()).reduce(0) { sum, edge in
            sum + (edge.0.longitude - first.longitude) * (edge.1.latitude - first.latitude)
                - (edge.1.longitude - first.longitude) * (edge.0.latitude - first.latitude)
        }
    }

    /// How many of a few points just within the other ring's edges lie in this one.
    private func countInside(of other: Ring) -> Int {
        stride(from: 0, to: other.vertices.count - 1, by: max(1, other.vertices.count / 5)).count { index in
            let (start, end) = (other.vertices[index], other.vertices[index + 1])
            let (east, north) = (end.longitude - start.longitude, end.latitude - start.latitude)
            return contains(x: start.longitude + east / 2 - north * 1e-6, y: start.latitude + north / 2 + east * 1e-6)
        }
    }

    private func contains(x: Double, y: Double) -> Bool {
        guard let box, box.west <= x, x <= box.east, box.south <= y, y <= box.north else { return false }
        var (isInside, last) = (false, vertices[vertices.count - 1])
        for next in vertices {
            if (last.latitude > y) != (next.latitude > y),
                x < last.longitude + (y - last.latitude) / (next.latitude - last.latitude)
                    * (next.longitude - last.longitude)
            {
                isInside.toggle()
            }
            last = next
        }
        return isInside
    }
}
