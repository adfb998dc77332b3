function p = softmax(x)
  % Of each column.
  p = exp(x - max(x, [], 1));
  p = p ./ sum(p, 1);
end
