function t = array2table(values, varargin)
  columns = arrayfun(@(k) values(:, k), 1:size(values, 2), 'UniformOutput', false);
  t = table(columns{:}, varargin{:});
end
