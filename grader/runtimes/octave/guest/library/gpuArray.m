function x = gpuArray(x)
end
