import Ambit
import Foundation

// Ambit's side of Benchmarks/run.py. It uses only the public API, and prints JSON.
let arguments = CommandLine.arguments
guard arguments.count == 4, arguments[1] == "frames" else {
    print("Usage: ambit-bench frames STORE VIEWS")
    exit(2)
}
let views = try JSONDecoder().decode([View].self, from: Data(contentsOf: URL(filePath: arguments[3])))
let results = try await timeFrames(storeAt: URL(filePath: arguments[2]), views: views)
print(String(decoding: try JSONEncoder().encode(results), as: UTF8.self))
