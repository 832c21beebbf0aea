import AmbitStore
import AmbitSupport
import Foundation

/// Downloads every record of one ArcGIS layer, working around servers that page wrongly.
///
/// It pages by offset, then fetches the listed ids that are missing, then splits the range of ids until every part fits
/// a page. The server's "more records" flag is unreliable, so it stops only when it has all that the count and the list
/// of ids promise, where those are available.
final class LayerDownload {
    private struct Page {
        /// Of every record on it, new or not.
        var ids: [Int64] = []
        var count = 0
        var newCount = 0
        var claimsMore = false
    }

    private typealias Parameters = [(name: String, value: String)]

    var url: URL { output.url }

    private let service: ArcGISService
    private let path: String
    private let description: JSONNode
    private let output: OutputFile
    private var idField: String?
    private let statedPageSize: Int
    private var pageSize: Int
    private var longestPage = 0
    private var promised: (count: Int?, ids: [Int64]?)
    /// The ids that have arrived, or for records without one, a hash of their page and their place on it.
    private var arrived = Set<Int64>()
    private var system: String?
    /// Whether the server claims to have more even when asked for nothing.
    private var alwaysClaimsMore: Bool?
    private var hidesIDs = false
    /// The first fault that made a way of paging stop.
    private var failure: WebFailure?

    init(of service: ArcGISService, layer: Int, description: JSONNode) throws {
        (self.service, self.description) = (service, description)
        path = service.address.path(layer: layer) + "/query"
        output = try service.job.workspace.newFile()
        idField = EsriFields(describedBy: description).idField
        statedPageSize = Int(
            max(1, min(10_000, description["maxRecordCount"].integer.flatMap { $0 > 0 ? $0 : nil } ?? 1000)))
        pageSize = statedPageSize
    }

    /// Returns a warning if the server answered every request but still gave fewer records than it promised.
    func run() throws -> String? {
        try fetchCountAndIDs()
        var hasEnded = false
        for method in [pageByOffset, fetchListedIDs, splitRanges] where !(isComplete(hasEnded) && !arrived.isEmpty) {
            do { hasEnded = try method() || hasEnded } catch let fault as WebFailure {
                if case .fatal = fault.kind { throw fault }
                failure = failure ?? fault
            }
            if isComplete(hasEnded), hasEnded { break }
        }
        // Records may have been deleted meanwhile.
        if !isComplete(hasEnded), failure == nil { try fetchCountAndIDs() }
        if arrived.isEmpty { try begin(with: .null) }
        try output.write(Array("]}".utf8))
        guard !isComplete(hasEnded) else { return nil }
        let total = [promised.count, promised.ids?.count].compactMap { $0 }.max()
        let got =
            total.map { "\(arrived.count.grouped) of its \($0.counting("record"))" } ?? arrived.count.counting("record")
        if let failure {
            throw arrived.isEmpty ? failure : WebFailure(kind: .fatal, message: "after \(got), \(failure.message)")
        }
        return arrived.count >= total ?? 0
            ? "the server gave \(got), and no way to ask for the rest" : "the server gave only \(got)"
    }

    private func isComplete(_ hasEnded: Bool) -> Bool {
        guard promised.ids?.allSatisfy(arrived.contains) ?? true else { return false }
        // A count or a list of ids may have been cut to the length of a page, like any other reply.
        let total = promised.count ?? promised.ids?.count
        let isTrusted = total.map {
            $0 > longestPage || promised.count != nil && $0 < statedPageSize && $0 == arrived.count
        }
        return arrived.count >= total ?? 0 && (hasEnded || isTrusted == true)
    }

    private func fetchCountAndIDs() throws {
        func ask(_ name: String) throws -> JSONNode {
            do {
                return try service.client.retrying { _ in try service.ask(path, selection() + [(name, "true")]) }
            } catch let fault as WebFailure {
                if case .fatal = fault.kind { throw fault }
                return .null
            }
        }
        promised.count = try ask("returnCountOnly")["count"].integer.map(Int.init)
        guard !hidesIDs else { return }
        let list = try ask("returnIdsOnly")
        idField = list["objectIdFieldName"].text ?? idField
        promised.ids = list.has("objectIds") ? Set(list["objectIds"].elements.compactMap(\.integer)).sorted() : nil
    }

    // Each way of paging returns whether it came to a clear end.

    private func pageByOffset() throws -> Bool {
        let abilities = description["advancedQueryCapabilities"]
        if case .boolean(false) = abilities["supportsPagination"].or(description["supportsPagination"]) {
            return try fetchUnpaged()
        }
        var order = idField.map { [("orderByFields", "\($0) ASC")] } ?? []
        if case .boolean(false) = abilities["supportsOrderBy"].or(description["supportsAdvancedQueries"]) { order = [] }
        var (offset, idlePages, hasSkippedPages) = (0, 0, false)
        while idlePages < 20 {
            let page: Page
            do {
                page = try fetch {
                    selection() + order + [("resultOffset", "\(offset)"), ("resultRecordCount", "\(pageSize)")]
                }
            } catch let fault as WebFailure where offset == 0 {
                guard case .refused = fault.kind else { throw fault }
                if order.isEmpty { return try fetchUnpaged() }
                order = []
                continue
            }
            if !page.claimsMore, promised.count ?? 0 > longestPage, isComplete(false) { return true }
            if !page.claimsMore, page.count == 0 {
                return try !hasSkippedPages && (isComplete(false) || hasNothingAfterLastID())
            }
            // Nothing new on a page that is not empty means that the offset was ignored.
            if page.count > 0, page.newCount == 0 { return seemsWhole(page) }
            idlePages = page.count == 0 ? idlePages + 1 : 0
            // An empty page may be a transient fault, or all filtered out. Records in a skipped page are left to the
            // other paging methods.
            hasSkippedPages = hasSkippedPages || idlePages > 1 && idField != nil
            offset += idlePages > 1 ? pageSize : page.count
        }
        return false
    }

    /// Checks that an empty page really was the end. If the server refuses the check, it is assumed to be.
    private func hasNothingAfterLastID() throws -> Bool {
        guard let idField else { return true }
        let later = arrived.max().map { ["\(idField) >= \($0 &+ 1)"] } ?? []
        do { return try fetch(canShrink: false) { selection(and: later) }.newCount == 0 } catch let fault as WebFailure
        {
            guard case .refused = fault.kind else { throw fault }
            return true
        }
    }

    private func fetchUnpaged() throws -> Bool {
        seemsWhole(try fetch(canShrink: false) { selection() })
    }

    /// Whether a server's only page holds everything. If there is an id field, this says no, so that ranges of ids are
    /// checked.
    private func seemsWhole(_ page: Page) -> Bool {
        !page.claimsMore && (page.count == 0 || idField == nil && page.count < pageSize)
    }

    private func fetchListedIDs() throws -> Bool {
        var missing = (promised.ids ?? []).filter { !arrived.contains($0) }[...]
        while !missing.isEmpty {
            var asked = missing.prefix(0)
            let page = try fetch {
                asked = missing.prefix(min(pageSize, 1000))
                let list = asked.map(String.init).joined(separator: ",")
                return selection().filter { $0.name != "objectIds" } + [("objectIds", list)]
            }
            // A server may send fewer than it says that it can, or ignore the list.
            if page.count > 0, page.newCount == 0 { return false }
            missing = page.count == 0 ? missing.dropFirst(asked.count) : missing.drop(while: arrived.contains)
        }
        return false
    }

    /// Pages by ranges of ids. This needs no ordering, since a range is split again unless its page was clearly
    /// complete.
    private func splitRanges() throws -> Bool {
        guard let idField else { return false }
        var pending: [(above: Int64?, upTo: Int64?)] = [(nil, nil)]
        while let (above, upTo) = pending.popLast() {
            let conditions = [above.map { "\(idField) >= \($0 &+ 1)" }, upTo.map { "\(idField) <= \($0)" }].compactMap {
                $0
            }
            var ids: [Int64]
            do {
                let page = try fetch(canShrink: false) { selection(and: conditions) }
                guard page.ids.count == page.count, page.ids.allSatisfy({ $0 > above ?? .min && $0 <= upTo ?? .max })
                else {
                    return false
                }
                guard page.claimsMore || page.count > 0 && page.count >= longestPage else { continue }
                ids = Set(page.ids).sorted()
                if page.count == 0 { ids = listedIDs(above: above, upTo: upTo) }
                if ids.isEmpty { return false }
            } catch let fault as WebFailure {
                ids = listedIDs(above: above, upTo: upTo)
                guard case .overloaded = fault.kind, ids.count > 8, pending.count < 40 else { throw fault }
            }
            let (middle, last) = (ids[(ids.count - 1) / 2], ids[ids.count - 1])
            // A single id is its own range, which cannot have been cut short.
            let parts: [(above: Int64?, upTo: Int64?)] =
                ids.count == 1 ? [(above, last &- 1), (last, upTo)] : [(above, middle), (middle, last), (last, upTo)]
            pending += parts.reversed().filter { $0.above ?? .min < $0.upTo ?? .max }
        }
        return true
    }

    private func listedIDs(above: Int64?, upTo: Int64?) -> [Int64] {
        (promised.ids ?? []).filter { $0 > above ?? .min && $0 <= upTo ?? .max }
    }

    private func selection(and conditions: [String] = []) -> Parameters {
        let given = service.address.selection
        let own = given.first { $0.name == "where" }.map { [conditions.isEmpty ? $0.value : "(\($0.value))"] } ?? []
        let all = own + conditions
        // Such a layer answers only clients that promise not to shift its times.
        let zone: Parameters = EsriFields.hasUnknownZone(description) ? [("timeReferenceUnknownClient", "true")] : []
        let condition: Parameters = [("where", all.isEmpty ? "1=1" : all.joined(separator: " AND "))]
        return condition + given.filter { $0.name != "where" } + zone
    }

    /// Asks for a page, a smaller one each time that the server fails, and keeps the records that are new.
    private func fetch(canShrink: Bool = true, _ parameters: () -> Parameters) throws -> Page {
        let reply = try service.client.retrying(tries: canShrink ? 8 : 3) { fault in
            if canShrink, case .overloaded = fault { pageSize = max(min(pageSize, 10), pageSize / 2) }
            if canShrink, case .timedOut = fault { pageSize = max(min(pageSize, 10), pageSize / 4) }
            var wanted: Parameters = [("outFields", "*"), ("returnGeometry", "true"), ("outSR", "4326")]
            if description["hasZ"].isTrue { wanted.append(("returnZ", "true")) }
            let reply = try service.ask(path, parameters() + wanted)
            guard reply.has("features") else {
                throw WebFailure(kind: .overloaded, message: "the reply has no features")
            }
            return reply
        }
        if !hidesIDs { idField = idField ?? EsriFields(describedBy: reply).idField }
        let features = reply["features"].elements
        // A view may hide its ids. They then cannot show which records have come.
        if let first = features.first, arrived.isEmpty, id(of: first) == nil {
            (idField, promised.ids, hidesIDs) = (nil, nil, true)
        }
        var page = Page(count: features.count)
        page.claimsMore = reply["exceededTransferLimit"].or(reply["properties"]["exceededTransferLimit"]).isTrue
        if page.claimsMore, features.isEmpty, alwaysClaimsMore == nil, let idField {
            let nothing = selection(and: ["\(idField) <= 0", "\(idField) >= 1"])
            alwaysClaimsMore = (try? service.ask(path, nothing))?["exceededTransferLimit"].isTrue ?? false
        }
        page.claimsMore = page.claimsMore && alwaysClaimsMore != true
        longestPage = max(longestPage, page.count)
        if !features.isEmpty { try begin(with: reply) }
        var (bytes, whole) = ([UInt8](), StableHash?.none)
        for feature in features {
            let id = self.id(of: feature)
            if let id { page.ids.append(id) } else if whole == nil { whole = StableHash(reply["features"].text ?? "") }
            whole?.add(UInt64(1))
            guard arrived.insert(id ?? Int64(bitPattern: whole?.value ?? 0)).inserted else { continue }
            bytes += (arrived.count > 1 ? ",\n" : "\n").utf8 + feature.json
            page.newCount += 1
            guard bytes.count > ByteFile.chunkSize else { continue }
            try output.write(bytes)
            bytes = []
        }
        try output.write(bytes)
        let total = promised.count ?? promised.ids?.count
        service.job.progress.report(
            "Downloading", records: arrived.count, share: total.map { Double(arrived.count) / Double(max(1, $0)) })
        return page
    }

    private func id(of feature: JSONNode) -> Int64? {
        feature["attributes"].members.first { $0.key.lowercased() == idField?.lowercased() }?.value.integer
    }

    /// Writes what comes before the features, once the first of them show which system they are really in.
    private func begin(with reply: JSONNode) throws {
        var reference = reply["spatialReference"]
        if !reference.exists,
            reply["features"].elements.contains(where: { FeatureGeometry(esri: $0["geometry"]).isOutOfRange })
        {
            reference = description["extent"]["spatialReference"].or(description["spatialReference"])
        }
        let name = EsriReader.system(of: reference)
        guard output.size == 0 else {
            if let name, let system, name != system {
                throw WebFailure(
                    kind: .fatal, message: "its pages are in different coordinate systems, \(system) and \(name)")
            }
            return
        }
        system = name
        var members = EsriFields.keys.map { ($0, description[$0].or(reply[$0])) }.filter(\.1.exists)
        members += [("objectIdField", idField.map(JSONNode.string) ?? .null), ("spatialReference", reference)]
        try output.write(JSONNode.object(members).json.dropLast() + ",\"features\":[".utf8)
    }
}

extension FeatureGeometry {
    fileprivate var isOutOfRange: Bool {
        (points.map(\.coordinate) + shape.paths.joined()).contains { abs($0.latitude) > 90 || abs($0.longitude) > 360 }
    }
}
