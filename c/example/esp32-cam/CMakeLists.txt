# The camera node on an AI-Thinker ESP32-CAM. It builds inside the unpacked tpca-c.zip.

cmake_minimum_required(VERSION 3.16)
include($ENV{IDF_PATH}/tools/cmake/project.cmake)
project(esp32-cam)
