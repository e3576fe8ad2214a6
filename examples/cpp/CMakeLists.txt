cmake_minimum_required(VERSION 3.22)
project(sorting CXX)

find_package(regress REQUIRED)

add_executable(bench bench.cpp)
target_link_libraries(bench PRIVATE regress::variants)
