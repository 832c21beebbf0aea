import AmbitFormats
import AmbitStore
import Foundation

// A link holds the view, the filters and the selection as the parameters of a URL, so that it can be bookmarked.
// It names the field of each filter, and so means the same after a layer's roles have changed.
extension ExplorerState {
    private static let mostFieldFilters = 100

    package var link: String { link(to: camera.map { [("at", Self.spelling(of: $0))] } ?? []) }

    /// A link to exactly the box in view, whatever the size of the window.
    package var exactLink: String {
        link(
            to: camera.map {
                [
                    (
                        "box",
                        [$0.bounds.west, $0.bounds.south, $0.bounds.east, $0.bounds.north].map(\.asText).joined(
                            separator: ",")
                    )
                ]
            } ?? [])
            + "&zone=" + timeZone
    }

    /// Takes what it can from a link, and passes over the rest, since a link may be old or mistyped.
    package init(link: String, size: Size, timeZone: String) {
        self.init()
        // A link is not a form, so a plus sign stands for itself.
        let pairs = String(link.drop { $0 == "#" }).replacing("+", with: "%2B").formFields
        func all(_ name: String) -> [String] { pairs.filter { $0.name == name }.map(\.value) }
        func numbers(_ name: String) -> [Double] {
            (all(name).last ?? "").split(separator: ",").compactMap { Double($0) }.filter(\.isFinite)
        }
        (self.size, self.timeZone) = (size, all("zone").last ?? timeZone)
        if case let at = numbers("at"), at.count == 3,
            let center = Coordinate(latitude: at[0], longitude: at[1]).wrapped
        {
            camera = Viewport(
                center: center, zoom: max(0, min(Viewport.maximumZoom, at[2])), width: size.width, height: size.height)
        } else if case let box = numbers("box"), box.count == 4, box[1] <= box[3] {
            camera = Viewport(fitting: Bounds(west: box[0], south: box[1], east: box[2], north: box[3]))
        }
        (activeLayerName, hiddenLayers, measure) = (all("layer").last, all("hide"), all("measure").last)
        filters = Filters(
            area: all("area").last, categories: all("category"), low: numbers("min").first, high: numbers("max").first,
            firstDay: all("from").last, lastDay: all("to").last, expression: all("where").last ?? "",
            areaField: all("areaField").last, categoryField: all("categoryField").last, timeField: all("timeField").last
        )
        var keptFields = Set<String>()
        for (name, value) in pairs {
            guard case let parts = name.split(separator: ".", maxSplits: 1).map(String.init), parts.count == 2 else {
                continue
            }
            if let part = LayerStyle.Part(rawValue: parts[0]) {
                styles[parts[1], default: LayerStyle()].set(part, to: value)
            } else {
                keptFields.insert(parts[1])
            }
        }
        filters.region = RegionChoice(corners: numbers("within"), circle: numbers("circle"), shape: all("shape").last)
        (search, charts, showsTable) = (String(all("q").last?.prefix(200) ?? ""), all("chart"), !all("table").isEmpty)
        for field in keptFields.sorted().prefix(Self.mostFieldFilters) {
            filters[field: field] = FieldFilter(
                field: field, values: all("is.\(field)"), low: numbers("min.\(field)").first,
                high: numbers("max.\(field)").first, below: numbers("below.\(field)").first,
                firstDay: all("from.\(field)").last,
                lastDay: all("to.\(field)").last)
        }
        (sort, sortsDescending) = (all("sort").last ?? all("desc").last, !all("desc").isEmpty)
        selection = all("record").last.flatMap(RecordID.init)
        if case let spot = numbers("spot"), spot.count == 2,
            let place = Coordinate(latitude: spot[0], longitude: spot[1]).wrapped
        {
            listScope = .spot(place)
        } else {
            listScope = ["unplaced": .unplaced, "fixes": .fixes][all("list").last] ?? .view
        }
        showsFlagged = !all("flagged").isEmpty
        history = HistoryState(all: all, numbers: numbers)
    }

    /// The link without its filters and selection, which is what "the last view" means.
    var viewLink: String {
        var view = ExplorerState()
        (view.camera, view.activeLayerName, view.hiddenLayers, view.measure) = (
            camera, activeLayerName, hiddenLayers, measure
        )
        (view.charts, view.showsTable) = (charts, showsTable)
        return view.link
    }

    /// A link to the chosen area alone.
    var areaLink: String {
        var area = ExplorerState()
        (area.activeLayerName, area.filters.area, area.filters.areaField) = (
            activeLayerName, filters.area, filters.areaField
        )
        return area.link
    }

    func link(to view: [(String, String)]) -> String {
        var pairs: [(String, String?)] =
            view + [("layer", activeLayerName), ("measure", measure), ("area", filters.area)]
        pairs += hiddenLayers.map { ("hide", $0) } + filters.categories.map { ("category", $0) }
        pairs += [
            ("min", filters.low?.asText), ("max", filters.high?.asText), ("from", filters.firstDay),
            ("to", filters.lastDay), ("areaField", filters.areaField), ("categoryField", filters.categoryField),
            ("timeField", filters.timeField),
        ]
        for kept in filters.byField {
            var parts: [(String, String?)] = kept.values.map { ("is", $0) }
            parts += [
                ("min", kept.low?.asText), ("max", kept.high?.asText), ("below", kept.below?.asText),
                ("from", kept.firstDay), ("to", kept.lastDay),
            ]
            pairs += parts.map { ("\($0).\(kept.field.percentEncoded())", $1) }
        }
        pairs += [
            ("where", filters.expression.isEmpty ? nil : filters.expression), (sortsDescending ? "desc" : "sort", sort),
        ]
        pairs += [("q", hasSearch ? search : nil), ("table", showsTable ? "1" : nil)] + charts.map { ("chart", $0) }
        pairs += history.parameters
        if let region = filters.region { pairs.append(region.parameter) }
        for (layer, style) in styles.sorted(by: { $0.key < $1.key }) {
            pairs += style.parts.map { ("\($0.rawValue).\(layer.percentEncoded())", $1) }
        }
        if case .spot(let place) = listScope {
            pairs.append(("spot", "\(place.latitude.asText),\(place.longitude.asText)"))
        }
        pairs += [
            ("list", [.unplaced: "unplaced", .fixes: "fixes"][listScope]), ("flagged", showsFlagged ? "1" : nil),
            ("record", selection?.description),
        ]
        return pairs.compactMap { name, value in value.map { "\(name)=\($0.percentEncoded(but: ","))" } }.joined(
            separator: "&")
    }

    /// The camera as a link has it, with no more digits than a pixel needs.
    private static func spelling(of camera: Viewport) -> String {
        let scale = pow(10, (log10(Viewport.worldWidth(at: camera.zoom) / 360) + 1).rounded(.up))
        let center = [camera.center.latitude, camera.center.longitude].map { ($0 * scale).rounded() / scale }
        return (center + [(camera.zoom * 100).rounded() / 100]).map(\.asText).joined(separator: ",")
    }
}

extension RegionChoice {
    fileprivate var parameter: (String, String?) {
        func spelling(_ places: [Coordinate], _ more: Double...) -> String {
            (places.flatMap { [$0.latitude, $0.longitude] } + more).map(\.asText).joined(separator: ",")
        }
        return switch self {
        case .polygon(let corners): ("within", spelling(corners))
        case .circle(let center, let metres): ("circle", spelling([center], metres))
        case .shape(let id): ("shape", id.description)
        }
    }

    /// Takes whichever of a link's three parameters makes sense.
    fileprivate init?(corners: [Double], circle: [Double], shape: String?) {
        func places(_ numbers: [Double]) -> [Coordinate] {
            (0..<numbers.count / 2).compactMap {
                Coordinate(latitude: numbers[2 * $0], longitude: numbers[2 * $0 + 1]).wrapped
            }
        }
        if case let places = places(corners), places.count >= 3, places.count * 2 == corners.count {
            self = .polygon(corners: places)
        } else if circle.count == 3, circle[2] >= 0, let center = places(circle).first {
            self = .circle(center: center, metres: circle[2])
        } else if let id = shape.flatMap(RecordID.init) {
            self = .shape(id: id)
        } else {
            return nil
        }
    }
}
