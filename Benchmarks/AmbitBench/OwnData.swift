import Ambit
import Foundation

/// Times in milliseconds by name, and the answers that the driver checks.
struct OwnDataResults: Encodable {
    var times: [String: [Double]] = [:]
    var faults: [String] = []

    mutating func expect(_ found: Frame<some Any>?, count: Int, sum: Double, after work: String) {
        if found?.count != count || found?.summary?.sum != sum { faults.append(work) }
    }
}

private struct Shop: Identifiable {
    let id: UUID
    var name: String
    var price: Double
    var coordinate: Coordinate
}

private let world = Viewport(bounds: .world, zoom: 2)

/// The store's places, as an app would hold them.
private func shops(storeAt url: URL, limit: Int) throws -> [Shop] {
    try Database(url).rows("SELECT latitude, longitude, round(price) FROM places LIMIT \(limit)").enumerated().map {
        number, row in
        Shop(
            id: UUID(), name: "The shop with the number \(number)", price: Double(row[2]) ?? 0,
            coordinate: Coordinate(latitude: Double(row[0]) ?? 0, longitude: Double(row[1]) ?? 0))
    }
}

/// Each frame has the world's clusters, the count, a histogram of the price and 50 rows.
func timeArrays(storeAt url: URL) async throws -> OwnDataResults {
    var results = OwnDataResults()
    for size in [100_000, 1_000_000] {
        var array = try shops(storeAt: url, limit: size)
        var (source, sum) = (ArraySource<Shop>([]), array.reduce(0) { $0 + $1.price })
        let query = source.query(viewport: world).measuring(\.price)
        for _ in 0..<5 {
            let start = ContinuousClock.now
            let new = ArraySource(array, position: \.coordinate, name: \.name)
            let frame = try await new.frame(query)
            results.times["first \(size)", default: []].append(start.millisecondsAgo)
            results.expect(frame, count: array.count, sum: sum, after: "the first frame")
            source = new
        }
        for step in 0..<40 {
            let (work, offset) = (step < 20 ? "change" : "append", step * 7919 % array.count)
            if step < 20 {
                array[offset].price += 1
                array[offset].coordinate.longitude /= 2
            } else {
                array.append(Shop(id: UUID(), name: "New", price: 1, coordinate: array[offset].coordinate))
            }
            sum += 1
            let start = ContinuousClock.now
            source.values = array
            let frame = try await source.frame(query)
            results.times["\(work) \(size)", default: []].append(start.millisecondsAgo)
            results.expect(frame, count: array.count, sum: sum, after: work)
        }
    }
    return results
}

/// Copies the store's places into a file of Core Data's layout, and follows that.
func timeMirrors(storeAt url: URL) async throws -> OwnDataResults {
    let folder = url.deletingLastPathComponent().appending(path: "mirror")
    try? FileManager.default.removeItem(at: folder)
    try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
    defer { try? FileManager.default.removeItem(at: folder) }
    let file = folder.appending(path: "app.sqlite")
    let app = try Database(file)
    for sql in [
        "PRAGMA journal_mode = WAL", "PRAGMA synchronous = NORMAL", "ATTACH '\(url.path)' AS source",
        "CREATE TABLE Z_PRIMARYKEY AS SELECT 1 AS Z_ENT, 'Shop' AS Z_NAME, 0 AS Z_SUPER",
        "CREATE TABLE ACHANGE (Z_PK INTEGER PRIMARY KEY, ZENTITY INTEGER, ZENTITYPK INTEGER)",
        """
        CREATE TABLE ZSHOP (Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER, Z_OPT INTEGER, ZLATITUDE FLOAT, ZLONGITUDE FLOAT,
            ZPRICE FLOAT, ZOPENED TIMESTAMP, ZNAME VARCHAR, ZUUID BLOB)
        """,
        """
        INSERT INTO ZSHOP SELECT NULL, 1, 1, latitude, longitude, round(price), time - 978307200, 'Shop ' || ambit_id,
            randomblob(16) FROM source.places
        """, "DETACH source",
    ] { try app.rows(sql) }
    var (results, sum) = (OwnDataResults(), try app.number("SELECT sum(ZPRICE) FROM ZSHOP"))
    let (count, source) = (Int(try app.number("SELECT count(*) FROM ZSHOP")), MirrorSource.table("Shop", in: file))

    let store = try Store(at: folder.appending(path: "mirror.ambit"))
    var query = Query(viewport: world)
    query.measure = "price"
    let start = ContinuousClock.now
    try await store.update(from: source)
    var frames = store.frames(query).makeAsyncIterator()
    results.expect(try await frames.next()?.get(), count: count, sum: sum, after: "the first mirror")
    results.times["first"] = [start.millisecondsAgo]

    let follower = Task { await store.follow(source) { print($0) } }
    defer { follower.cancel() }
    for step in 0..<30 {
        let hasHistory = step >= 10
        // The pauses vary, so that commits fall at all points between two polls. Following starts with a comparison.
        try await Task.sleep(for: .milliseconds(step == 0 ? 3000 : 100 + step * 7 % 20))
        try app.rows("BEGIN")
        try app.rows(
            "UPDATE ZSHOP SET ZPRICE = ZPRICE + 1, ZLONGITUDE = ZLONGITUDE / 2 WHERE Z_PK = \(1 + step * 7919 % count)")
        if hasHistory { try app.rows("INSERT INTO ACHANGE VALUES (NULL, 1, \(1 + step * 7919 % count))") }
        try app.rows("COMMIT")
        let committed = ContinuousClock.now
        let frame = try await frames.next()?.get()
        results.times[hasHistory ? "history" : "comparison", default: []].append(committed.millisecondsAgo)
        sum += 1
        results.expect(frame, count: count, sum: sum, after: "a change")
    }
    return results
}
