import AmbitSupport
import Foundation

/// The options that a store keeps with a source, so that a refresh reads it the same way.
struct SavedOptions: Codable {
    private var layer: String?
    private var kind: ImportOptions.TableKind?
    private var keys: [String]?
    private var latitude: String?
    private var longitude: String?
    private var crs: String?
    private var swapsAxes: Bool?
    private var dates: DateOrder?
    private var time: [String]?
    private var zone: String?
    private var mover: String?
    private var numbers: [String]?
    private var encoding: String?
    /// The kind of secret that it was fetched with, if any: `token` or `password`.
    private(set) var secret: String?

    init(_ options: ImportOptions, address: WebAddress? = nil) {
        let hasToken = address.map { options.token != nil || !$0.secrets.isEmpty } ?? false
        secret = address?.credentials != nil || options.tokenIsPassword ? "password" : hasToken ? "token" : nil
        (layer, kind, keys) = (options.layer, options.tableKind, options.keyFields.isEmpty ? nil : options.keyFields)
        (latitude, longitude, crs) = (options.latitudeField, options.longitudeField, options.coordinateSystem)
        (swapsAxes, dates) = (options.swapsAxes ? true : nil, options.dateOrder)
        (time, zone, mover, encoding) = (options.timeFields, options.zone, options.moverField, options.encoding)
        numbers = options.numberFields.isEmpty ? nil : options.numberFields
    }

    init(json: String) {
        self = (try? JSONDecoder().decode(Self.self, from: Data(json.utf8))) ?? Self(ImportOptions())
    }

    func adding(numberFields names: [String]) -> SavedOptions {
        var result = self
        if !names.isEmpty { result.numbers = ((numbers ?? []) + names).uniqued() }
        return result
    }

    var json: String { (try? encodedJSON()) ?? "" }

    var options: ImportOptions {
        var options = ImportOptions(layer: layer)
        (options.tableKind, options.keyFields, options.dateOrder) = (kind, keys ?? [], dates)
        (options.latitudeField, options.longitudeField) = (latitude, longitude)
        (options.coordinateSystem, options.swapsAxes) = (crs, swapsAxes ?? false)
        options.tokenIsPassword = secret == "password"
        (options.timeFields, options.zone, options.moverField, options.encoding) = (time, zone, mover, encoding)
        (options.numberFields, options.stopsAtDoubt) = (numbers ?? [], false)
        return options
    }
}
