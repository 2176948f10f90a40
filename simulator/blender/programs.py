"""The raster engine's shader programs, assembled from the files in `shaders/`."""

from pathlib import Path
from typing import Any

import gpu

SHADERS = Path(__file__).with_name("shaders")
VARYINGS = {
    "colour": {"shaded": "VEC3", "sunlit": "VEC3", "in_sun": "VEC4"},
    "label": {"depth_and_label": "VEC2"},
}


def compile_program(name: str, **constants: float) -> Any:
    """The program `name`.vert and `name`.frag, with constants defined for both."""
    info = gpu.types.GPUShaderCreateInfo()
    blocks = "".join(f"#define {key} {value}\n" for key, value in constants.items())
    info.typedef_source(blocks + (SHADERS / "blocks.glsl").read_text())
    info.uniform_buf(0, "Shot", "shot")
    info.uniform_buf(1, "Frame", "frame")
    info.sampler(0, "FLOAT_2D", "source")
    info.vertex_in(0, "VEC4", "position")  # w is the body's number
    info.vertex_in(1, "VEC3", "normal")
    info.vertex_in(2, "FLOAT", "material")
    if name in VARYINGS:
        interface = gpu.types.GPUStageInterfaceInfo(f"{name}_varyings")
        for varying, kind in VARYINGS[name].items():
            interface.smooth(kind, varying)
        info.vertex_out(interface)
    if name == "fill":
        info.push_constant("VEC4", "background")
    if name != "shadow":
        info.fragment_out(0, "VEC4", "result")
    info.vertex_source((SHADERS / f"{name}.vert").read_text())
    info.fragment_source((SHADERS / f"{name}.frag").read_text())
    return gpu.shader.create_from_info(info)
