import AmbitStore
import Foundation

/// Downloads the layers at an ArcGIS address, each into one file of Esri JSON.
struct ArcGISService {
    let address: ArcGISAddress
    let client: WebClient
    let job: ImportJob
    private let options: ImportOptions

    init(_ address: ArcGISAddress, client: WebClient, job: ImportJob, options: ImportOptions) {
        (self.address, self.client, self.job, self.options) = (address, client, job, options)
    }

    func download() throws -> (layers: [Dataset], skipped: [ImportReport.SkippedFile]) {
        var name = address.shown
        do {
            var (layers, skipped): ([Dataset], [ImportReport.SkippedFile]) = ([], [])
            let top = try describe(layer: address.layer)
            var pending = address.layer.map { [$0] } ?? Self.numbers(in: top, under: ["layers", "tables"])
            var seen = Set<Int>()
            while !pending.isEmpty {
                guard case let number = pending.removeFirst(), seen.insert(number).inserted else { continue }
                name = address.shown(layer: number)
                let isNamed = number == address.layer
                do {
                    let description = isNamed ? top : try describe(layer: number)
                    let type = description["type"].text ?? "Feature Layer"
                    if type == "Group Layer" {
                        pending += Self.numbers(in: description, under: ["subLayers"])
                    } else if type == "Feature Layer" || type == "Table" && (isNamed || options.tableKind == .table) {
                        layers.append(try dataset(ofLayer: number, description, credit: top["copyrightText"].text))
                    } else {
                        let reason = "this is a \(type.lowercased().printable), with no features"
                        skipped.append(.init(name: name, reason: reason, location: name))
                    }
                } catch let failure as WebFailure where !isNamed {
                    skipped.append(
                        .init(
                            name: name, reason: client.withoutSecrets(failure.message), location: name, isBroken: true))
                }
            }
            return (layers, skipped)
        } catch let failure as WebFailure {
            throw client.error(failure, about: name)
        }
    }

    /// Makes one request, and throws if its reply is an error in any of the ways that ArcGIS has.
    func ask(_ path: String, _ parameters: [(name: String, value: String)]) throws -> JSONNode {
        let token = client.token ?? address.token
        let form = WebAddress.form(
            parameters + [("f", "json")] + address.otherSecrets + (token.map { [("token", $0)] } ?? []))
        let isLong = form.utf8.count + path.utf8.count > 1800
        let url = try client.fetch(
            address.address.url(path: path, query: isLong ? "" : form), form: isLong ? form : nil)
        defer { try? FileManager.default.removeItem(at: url.deletingLastPathComponent()) }
        var json = JSONScanner(try TextStream(SourceFile(at: url, name: "", stem: "", location: "")))
        guard let reply = try? JSONNode(from: &json), !reply.members.isEmpty else {
            throw WebFailure(
                kind: .overloaded, message: "the reply is not ArcGIS's JSON. Does the service need a sign-in?")
        }
        if let failure = WebFailure(arcGISReply: reply) { throw failure }
        return reply
    }

    private func describe(layer: Int?) throws -> JSONNode {
        do { return try client.retrying { _ in try ask(address.path(layer: layer), []) } } catch let failure
            as WebFailure
        {
            // A proxy may let only queries through, and their replies say most of what is needed.
            guard layer != nil, case .refused = failure.kind else { throw failure }
            return .null
        }
    }

    private func dataset(ofLayer number: Int, _ description: JSONNode, credit: String?) throws -> Dataset {
        let download = try LayerDownload(of: self, layer: number, description: description)
        let incompleteReason = try download.run()
        let name = address.shown(layer: number)
        let file = try SourceFile(
            at: download.url, name: name, stem: description["name"].text ?? address.serviceName, location: name)
        return Dataset(
            file: file, format: .esri, isOptional: number != address.layer, formatName: "ArcGIS", isInKnownSystem: true,
            credit: description["copyrightText"].text ?? credit, incompleteReason: incompleteReason)
    }

    private static func numbers(in description: JSONNode, under keys: [String]) -> [Int] {
        keys.flatMap { description[$0].elements }.compactMap { $0["id"].integer.map(Int.init) }
    }
}

extension WebFailure {
    /// Gives nil if the reply is not an error.
    fileprivate init?(arcGISReply reply: JSONNode) {
        guard let (code, message) = EsriReader.error(in: reply) else { return nil }
        switch code {
        case 401, 403, 498, 499: self.init(kind: .fatal, message: "\(message). \(Self.tokenAdvice)")
        case 429:
            let seconds = message.firstMatch(of: /(?i)retry after (\d+(?:\.\d+)?)/).flatMap { Double($0.1) }
            self.init(kind: .throttled(seconds: seconds), message: message)
        default: self.init(kind: code >= 500 ? .overloaded : .refused, message: message)
        }
    }
}
