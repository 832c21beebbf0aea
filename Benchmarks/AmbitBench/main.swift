import Ambit
import Foundation

// Ambit's side of Benchmarks/run.py. It uses only the public API, and prints JSON.
let arguments = CommandLine.arguments
guard arguments.count == 4, ["frames", "live"].contains(arguments[1]) else {
    print("Usage: ambit-bench frames|live STORE VIEWS")
    exit(2)
}
let url = URL(filePath: arguments[2])
let views = try JSONDecoder().decode([View].self, from: Data(contentsOf: URL(filePath: arguments[3])))
let results: any Encodable =
    arguments[1] == "frames"
    ? try await timeFrames(storeAt: url, views: views) : try await timeLiveViews(storeAt: url, views: views)
print(String(decoding: try JSONEncoder().encode(results), as: UTF8.self))
