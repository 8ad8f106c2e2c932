// Entry points that other files define. A slot is NULL in a build without them.
#pragma once

#pragma weak clCreateImage2D
#pragma weak clCreateImage3D
#pragma weak clCreateImage
#pragma weak clCreateImageWithProperties
#pragma weak clGetSupportedImageFormats
#pragma weak clGetImageInfo
#pragma weak clCreateSampler
#pragma weak clCreateSamplerWithProperties
#pragma weak clRetainSampler
#pragma weak clReleaseSampler
#pragma weak clGetSamplerInfo
#pragma weak clEnqueueReadImage
#pragma weak clEnqueueWriteImage
#pragma weak clEnqueueCopyImage
#pragma weak clEnqueueCopyImageToBuffer
#pragma weak clEnqueueCopyBufferToImage
#pragma weak clEnqueueMapImage
#pragma weak clEnqueueFillImage
