"""A texture's view as OpenEXR files, described as in a values file of PassLens."""
import struct
from array import array
from typing import Any, Dict, List, Optional

import renderdoc as rd

MOST_TEXELS = 1 << 24
LARGEST_EXACT_FLOAT = 1 << 24


def write_exr(path: str, width: int, height: int, channels: List[array]) -> None:
    """RenderDoc's own files have halves, which would round the texels."""
    def attribute(name: bytes, kind: bytes, value: bytes) -> bytes:
        return name + b"\0" + kind + b"\0" + struct.pack("<i", len(value)) + value

    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    names = b"".join(name + b"\0" + struct.pack("<4i", 2, 0, 1, 1) for name in (b"A", b"B", b"G", b"R"))
    header = b"".join([struct.pack("<2i", 20000630, 2), attribute(b"channels", b"chlist", names + b"\0"),
                       attribute(b"compression", b"compression", b"\0"), attribute(b"dataWindow", b"box2i", window),
                       attribute(b"displayWindow", b"box2i", window), attribute(b"lineOrder", b"lineOrder", b"\0"),
                       attribute(b"pixelAspectRatio", b"float", struct.pack("<f", 1)),
                       attribute(b"screenWindowCenter", b"v2f", bytes(8)),
                       attribute(b"screenWindowWidth", b"float", struct.pack("<f", 1)), b"\0"])
    with open(path, "wb") as output:
        output.write(header)
        output.write(array("Q", (len(header) + 8 * height + row * (8 + 16 * width) for row in range(height))).tobytes())
        for row in range(height):
            output.write(struct.pack("<2i", row, 16 * width))
            for channel in reversed(channels):
                output.write(channel[row * width:(row + 1) * width].tobytes())


def decoded(values: memoryview, form: rd.ResourceFormat, is_alpha: bool) -> array:
    if form.compByteWidth == 4:
        return array("f", values)
    count = 1 << 8 * form.compByteWidth
    signed = [bits - count if 2 * bits >= count else bits for bits in range(count)]
    table = [bits / (count - 1) for bits in range(count)]
    if form.compType == rd.CompType.Float:
        table = list(struct.unpack("<%de" % count, array("H", range(count)).tobytes()))
    elif form.compType == rd.CompType.UNormSRGB and not is_alpha:
        table = [each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in table]
    elif form.compType == rd.CompType.SNorm:
        table = [max(each / (count / 2 - 1), -1) for each in signed]
    elif form.compType in (rd.CompType.UInt, rd.CompType.SInt):
        table = signed if form.compType == rd.CompType.SInt else list(range(count))
    return array("f", map(table.__getitem__, values))


def save_image(replay: rd.ReplayController, texture: rd.TextureDescription, view: Any, level: int, layer: int,
               path: str) -> bool:
    form = view.format
    if form.type != rd.ResourceFormatType.Regular or texture.format.type != rd.ResourceFormatType.Regular:
        request = rd.TextureSave()
        request.resourceId, request.destType, request.typeCast = texture.resourceId, rd.FileType.EXR, form.compType
        request.mip, request.slice.sliceIndex = level, layer
        return replay.SaveTexture(request, path).code == rd.ResultCode.Succeeded
    width, height = max(texture.width >> level, 1), max(texture.height >> level, 1)
    is_volume = texture.dimension == 3
    data = replay.GetTextureData(texture.resourceId, rd.Subresource(level, 0 if is_volume else layer, 0))
    wide = {rd.CompType.UInt: "I", rd.CompType.SInt: "i"}.get(form.compType, "f")
    size = width * height * form.compCount
    values = memoryview(data).cast({1: "B", 2: "H"}.get(form.compByteWidth, wide))[size * layer * is_volume:][:size]
    if form.compByteWidth > 4 or (values.format in "Ii" and max(map(abs, values)) > LARGEST_EXACT_FLOAT):
        return False
    zero, one = array("f", [0]) * (width * height), array("f", [1]) * (width * height)
    channels = [decoded(values[at::form.compCount], form, at == 3) for at in range(form.compCount)]
    channels += [zero, zero, zero, one][len(channels):]
    if form.BGRAOrder():
        channels[0], channels[2] = channels[2], channels[0]
    swizzle = (view.swizzle.red, view.swizzle.green, view.swizzle.blue, view.swizzle.alpha)
    write_exr(path, width, height, [(channels + [zero, one])[int(each)] for each in swizzle])
    return True


def save(replay: rd.ReplayController, texture: rd.TextureDescription, view: Any, sampler: Any,
         prefix: str) -> Optional[Dict[str, Any]]:
    """None for one that is too large, has several samples, or cannot be held in floats."""
    is_volume = texture.dimension == 3
    layers = range(texture.arraysize)[view.firstSlice:][:view.numSlices]
    if is_volume:
        layers = range(max(texture.depth >> view.firstMip, 1))
    levels = range(texture.mips)[view.firstMip:][:1 if is_volume else view.numMips]
    files = [["%s_%d_%d.exr" % (prefix, level, layer) for layer in layers] for level in levels]
    if texture.msSamp > 1 or texture.width * texture.height * len(layers) > MOST_TEXELS or not all(
            save_image(replay, texture, view, level, layer, path)
            for level, paths in zip(levels, files) for layer, path in zip(layers, paths)):
        return None
    description: Dict[str, Any] = {"levels": files} if len(files) > 1 else {"levels": 1, "layers": files[0]}
    if is_volume:
        description = {"slices": files[0], "levels": min(view.numMips, texture.mips)}
    if sampler is None:
        return description
    description["filter"] = "nearest" if sampler.filter.magnify == rd.FilterMode.Point else "linear"
    description["wrap"] = {rd.AddressMode.Wrap: "repeat", rd.AddressMode.Mirror: "mirror",
                           rd.AddressMode.ClampBorder: "border"}.get(sampler.addressU, "clamp")
    description["compare"] = {rd.CompareFunction.Less: "<", rd.CompareFunction.Greater: ">",
                              rd.CompareFunction.GreaterEqual: ">="}.get(sampler.compareFunction, "<=")
    return description
