regress_library(formats
  SOURCES catch2.cpp csv_table.cpp custom_json.cpp go_bench.cpp google_console.cpp google_csv.cpp google_json.cpp
          google_rows.cpp hyperfine.cpp jmh.cpp json_document.cpp json_tape.cpp json_text.cpp nvbench.cpp
          operator_benchmark.cpp own_json_reader.cpp own_json_writer.cpp own_results.cpp plain_csv.cpp pyperf.cpp
          pytest_benchmark.cpp read_results.cpp rust_bench.cpp series_csv.cpp series_json.cpp source_text.cpp
  USES regress_stats nlohmann_json::nlohmann_json pugixml::pugixml)
