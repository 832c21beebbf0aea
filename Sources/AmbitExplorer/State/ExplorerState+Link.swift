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
        let keptFields = pairs.compactMap { $0.name.split(separator: ".", maxSplits: 1).dropFirst().first }
        for field in Set(keptFields.map(String.init)).sorted().prefix(Self.mostFieldFilters) {
            filters[field: field] = FieldFilter(
                field: field, values: all("is.\(field)"), low: numbers("min.\(field)").first,
                high: numbers("max.\(field)").first, firstDay: all("from.\(field)").last,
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
    }

    /// The link without its filters and selection, which is what "the last view" means.
    var viewLink: String {
        var view = ExplorerState()
        (view.camera, view.activeLayerName, view.hiddenLayers, view.measure) = (
            camera, activeLayerName, hiddenLayers, measure
        )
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
                ("min", kept.low?.asText), ("max", kept.high?.asText), ("from", kept.firstDay), ("to", kept.lastDay),
            ]
            pairs += parts.map { ("\($0).\(kept.field.percentEncoded())", $1) }
        }
        pairs += [
            ("where", filters.expression.isEmpty ? nil : filters.expression), (sortsDescending ? "desc" : "sort", sort),
        ]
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
