import AmbitStore
import Foundation

extension Importer {
    /// Reads a store's sources again, each as it was first imported.
    ///
    /// - Parameters:
    ///   - store: The store whose sources to read.
    ///   - layer: If it is given, only the origins that feed this layer are read.
    ///   - access: Only its token and its time-out are used.
    ///   - scope: Which server the token is for. It never goes to a source that was imported without one.
    ///   - job: Does the fetching.
    package init(
        refreshing store: Store, layer: String?, access: ImportOptions, scope: TokenScope = TokenScope(), job: ImportJob
    ) throws {
        let all = try store.readSources()
        let chosen = try layer.map(store.nameOfLayer).map { name in all.filter { $0.layer == name } }
        var (orders, sources): ([(origin: Origin, options: ImportOptions)], [RecordedSource]) = ([], [])
        var (seen, warnings) = (Set<[String]>(), [String]())
        let privateHosts = (chosen ?? all).filter { SavedOptions(json: $0.note.options).secret != nil }
            .compactMap { try? $0.note.origin.map(Origin.init(typed:))?.webAddress?.host }
        let recipient = try access.token.flatMap { token in
            try scope.recipient(of: token, among: Set(privateHosts), known: store.read { try $0.tokenHosts() })
        }
        for note in (chosen ?? all).map(\.note)
        where seen.insert([note.origin ?? note.location, note.options]).inserted {
            guard let origin = try note.origin.map(Origin.init(typed:)) else {
                warnings.append("\(note.location.printable): it was piped in or uploaded, so it cannot be read again.")
                continue
            }
            guard origin.localURL.map({ FileStatus($0) != nil }) ?? true else {
                warnings.append("\(origin.name): there is no such file any more, so its records stay as they are.")
                continue
            }
            let saved = SavedOptions(json: note.options)
            var options = saved.options
            options.timeout = access.timeout
            if let secret = saved.secret, let host = origin.webAddress?.host {
                // Without it, a server may well answer with less, or with something else.
                guard host == recipient else {
                    let form = secret == "password" ? "its user:password" : "its token"
                    let advice =
                        access.token == nil
                        ? "To give that, pass --source-token."
                        : "The one that was given is not known to be for \(host.printable). If it is, say so with --source-host."
                    warnings.append(
                        "\(origin.name): it needs \(form) again, so its records stay as they are. \(advice)")
                    continue
                }
                options.token = access.token
            }
            orders.append((origin, options))
            sources += all.filter { $0.note.origin == note.origin && $0.note.options == note.options }
        }
        guard !orders.isEmpty else {
            throw AmbitError(
                .badSource, (["There is no source to read again."] + warnings.prefix(3)).joined(separator: " "))
        }
        try self.init(orders, refreshing: sources, warnings: warnings, job: job)
    }
}
