function count = width(x)
  count = size(x, 2);
end
