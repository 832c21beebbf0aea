import AmbitQuery
import Foundation

struct Cafe: Codable, Identifiable, Equatable {
    var id: Int
    var coordinate: Coordinate
}

let cafes = ArraySource(
    (0..<100).map { Cafe(id: $0, coordinate: Coordinate(latitude: 48, longitude: Double($0))) }, position: \.coordinate)
let live = LiveQuery(cafes.query(where: \.id < 50).sorted(by: \.id).measuring(\.id), in: cafes)
while live.isLoading { await Task.yield() }
print(live.count)
