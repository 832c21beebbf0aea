import AmbitFormats
import AmbitStore
import Foundation

extension Reducer {
    func rememberView() {
        guard let settings = try? resolve(\.settings), settings.start == .lastView,
            settings.link(.lastView) != state.viewLink
        else { return }
        remember([.lastView: state.viewLink])
    }

    /// Saves settings that the user did not ask to save. If the store is busy or read-only, they are dropped.
    func remember(_ changes: [ExplorerSettings.Key: String?]) { try? save(changes, waits: false) }

    func save(_ changes: [ExplorerSettings.Key: String?], waits: Bool = true) throws {
        try store.saveSettings(Dictionary(uniqueKeysWithValues: changes.map { ($0.rawValue, $1) }), waits: waits)
    }

    func choose(start: ExplorerSettings.Start, area: String?) throws {
        var fixed = state
        fixed.filters.area = try area ?? state.filters.area ?? resolve { try $0.areas().first?.value }
        fixed.filters.areaField = try resolve { $0.activeLayer?.roles[.area] }
        let starts: [ExplorerSettings.Start: (ExplorerSettings.Key, String)] = [
            .lastView: (.lastView, state.viewLink), .lastArea: (.lastArea, state.areaLink),
            .fixedArea: (.fixedArea, fixed.areaLink),
        ]
        guard let (key, link) = starts[start] else { return }
        try save([.start: start.rawValue, key: link])
    }

    mutating func choose(_ field: String?, toPlay role: FieldRole) throws {
        guard let layer = state.activeLayerName else { return }
        try store.setRolesNow([(role, field)], in: layer)
        // This window's filter on the role's old field is cleared. Links and other windows keep theirs.
        switch role {
        case .area: state.filters.area = nil
        case .category: state.filters.categories = []
        case .time: state.filters.timeField = nil
        case .measure: state.choose(measure: field)
        default: break
        }
    }

    mutating func makeNumeric(_ field: String) throws {
        guard let layer = state.activeLayerName else { return }
        let odd = try store.convertToNumbersNow(field: field, in: layer)
        let rest =
            odd == 0
            ? "" : " \(odd.counting("other value")) \(odd == 1 ? "stays as it is" : "stay as they are") written."
        notice = .init("\(field.quoted) now holds numbers.\(rest)")
        state.choose(measure: field)
        state.sheet = nil
    }

    func set(pictureHost: String, isAllowed: Bool) throws {
        guard let host = WebLink.host(of: pictureHost) else {
            throw AmbitError(.invalidRequest, "\(pictureHost.quoted) is not the address of a server.")
        }
        try store.saveSettings([ExplorerSettings.hostPrefix + host: isAllowed ? "allowed" : nil])
    }
}

extension Reducer {
    /// A style that cannot be saved, as in a store that is only shown, still holds for this window.
    mutating func changeStyle(_ part: LayerStyle.Part, to value: String?) throws {
        guard let (layer, old) = try resolve({ resolved in resolved.activeLayer.map { ($0, resolved.style(of: $0)) } })
        else { return }
        var style = old
        style.set(part, to: value)
        state.styles[layer.name] = style
        guard !store.isReadOnly else { return }
        let json = String(decoding: try JSONEncoder().encode(style), as: UTF8.self)
        try store.saveSettings([LayerSetting.style.key(inLayer: layer.number): style == LayerStyle() ? nil : json])
        state.styles[layer.name] = nil
    }

    mutating func saveView(named typed: String) throws {
        let name = typed.trimmingCharacters(in: .whitespacesAndNewlines)
        guard (1...100).contains(name.count) else {
            throw AmbitError(.invalidRequest, "A view needs a name of 1 to 100 characters.")
        }
        let key = ExplorerSettings.viewPrefix + name
        let (link, isNew) = try resolve { ($0.linkWithStyles, $0.savedSettings[key] == nil) }
        try store.saveSettings([key: link])
        notice = .init("\(isNew ? "Saved" : "Replaced") the view \(name.quoted).")
    }

    mutating func openView(named name: String) throws {
        guard let link = try resolve({ $0.savedSettings[ExplorerSettings.viewPrefix + name] }) else {
            throw AmbitError(.notFound, about: name, "There is no view \(name.quoted). It may have been deleted.")
        }
        try open(link: link, size: state.size, timeZone: state.timeZone)
    }

    mutating func deleteView(named name: String) throws {
        try store.saveSettings([ExplorerSettings.viewPrefix + name: nil])
        notice = .init("Deleted the view \(name.quoted).")
    }
}
