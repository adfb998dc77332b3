function x = gather(x)
end
