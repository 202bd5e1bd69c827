"""The sRGB curve that textures are stored in, as tables."""

import numpy as np

_encoded = np.linspace(0, 1, 256)
_linear = np.where(_encoded <= 0.04045, _encoded / 12.92, ((_encoded + 0.055) / 1.055) ** 2.4)

LINEAR_OF_BYTE = _linear.astype(np.float32)
WORD_OF_BYTE = np.rint(_linear * 65535).astype(np.uint16)
BYTE_OF_WORD = np.rint(255 * np.interp(np.linspace(0, 1, 65536), _linear, _encoded)).astype(np.uint8)
