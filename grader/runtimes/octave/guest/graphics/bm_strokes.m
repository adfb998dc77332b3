function strokes = bm_strokes(name, words, axes)
  % What one recorded call drew. It raises on arguments that it cannot read.
  strokes = {};
  count = find([~cellfun(@(word) isnumeric(word) || islogical(word), words), true], 1) - 1;
  data = words(1:count);
  style = read_style(words(count + 1:end));
  switch name
    case 'text'
      labels = words(count + 1);
      if numel(data{1}) > 1
        labels = cellstr(labels{1});
      end
      style = read_style(words(count + 2:end));
      for k = 1:min(numel(data{1}), 2000)
        strokes{k} = stroke('text', data{1}(k), data{2}(k), style);
        strokes{k}.text = bm_label(labels{min(k, end)});
      end
    case 'scatter'
      style.marker = [style.marker 'o'](1);
      strokes = {stroke('points', data{1}, data{2}, with_colour(style, data(4:end)))};
    case {'fill', 'patch'}
      strokes = {stroke('polygon', data{1}, data{2}, with_colour(style, data(3:end)))};
    case 'rectangle'
      box = words{find(strcmpi(words, 'Position'), 1) + 1};
      shape = merge(any(strcmpi(words, 'FaceColor')), 'polygon', 'line');
      strokes = {stroke(shape, box(1) + box(3) * [0, 1, 1, 0, 0], box(2) + box(4) * [0, 0, 1, 1, 0], style)};
    case 'quiver'
      arrows = finite_rows([data{1}(:), data{2}(:), data{3}(:), data{4}(:)]);
      strokes = {stroke('arrows', arrows(:, 1), arrows(:, 2), style)};
      strokes{1}.dx = num2cell(arrows(:, 3));
      strokes{1}.dy = num2cell(arrows(:, 4));
    case {'image', 'imagesc', 'imshow', 'pcolor', 'heatmap'}
      matrices = words(cellfun(@(word) (isnumeric(word) || islogical(word)) && ~isvector(word), words));
      values = mean(real(full(double(matrices{1}))), 3);
      values = values(1:ceil(end / 100):end, 1:ceil(end / 100):end);
      values(~isfinite(values)) = min([values(isfinite(values))(:); 0]);
      strokes = {struct('shape', 'image', 'values', {num2cell(num2cell(values), 2)}, 'size', numel(values))};
    case 'xline'
      for x = data{1}(:)'
        strokes{end + 1} = stroke('line', [x, x], axes.ylim, style);
      end
    case 'yline'
      for y = data{1}(:)'
        strokes{end + 1} = stroke('line', axes.xlim, [y, y], style);
      end
    otherwise
      strokes = curves(words);
  end
end

function strokes = curves(words)
  % plot(y), or plot(x, y, style, x, y, style, ...), where a matrix gives a curve for each column.
  strokes = {};
  while ~isempty(words) && ~ischar(words{1})
    count = 1 + (numel(words) > 1 && ~ischar(words{2}));
    y = words{count};
    x = words{1};
    if isvector(y) && (count == 1 || isvector(x))
      y = y(:);
    end
    if count == 1
      x = 1:rows(y);
    end
    if isvector(x)
      x = x(:);
    end
    if rows(y) ~= rows(x)
      y = y';
    end
    words(1:count) = [];
    style = read_style(words);
    is_points = ~isempty(style.marker) && (~style.has_line || rows(y) == 1);
    for k = 1:min(max(columns(x), columns(y)), 200)
      strokes{end + 1} = stroke(merge(is_points, 'points', 'line'), x(:, min(k, end)), y(:, min(k, end)), style);
    end
    if ~isempty(words) && is_line_style(words{1})
      words(1) = [];
    end
  end
end

function result = stroke(shape, x, y, style)
  points = finite_rows([double(x(:)), double(y(:))]);
  result = struct('shape', shape, 'x', {num2cell(points(:, 1))}, 'y', {num2cell(points(:, 2))}, ...
                  'marker', style.marker, 'colour', style.colour, 'size', numel(points));
end

function values = finite_rows(values)
  MAX_POINTS = 2000;
  values = real(full(double(values(all(isfinite(values), 2), :))));
  values = values(1:max(1, ceil(end / MAX_POINTS)):end, :);
end

function yes = is_line_style(word)
  yes = ischar(word) && numel(word) <= 4 && ~isempty(regexp(word, '^[-:.o+*xsd^v<>phrgbcmykw]+$', 'once'));
end

function style = read_style(words)
  style = struct('marker', '', 'colour', '', 'has_line', false);
  k = 1;
  while k <= numel(words) && ischar(word = words{k})
    if is_line_style(word)
      style.has_line = style.has_line || any(word == '-' | word == ':');
      style.marker = [style.marker regexp(strrep(word, '-.', ''), '[.o+*xsd^v<>ph]', 'match', 'once')];
      style = with_colour(style, regexp(word, '[rgbcmykw]', 'match'));
    elseif k < numel(words) && ~strcmp(word, 'filled')
      k = k + 1;
      if any(strcmpi(word, {'Color', 'FaceColor', 'MarkerEdgeColor', 'MarkerFaceColor'}))
        style = with_colour(style, words(k));
      elseif strcmpi(word, 'Marker') && ~strcmp(words{k}, 'none')
        style.marker = words{k}(1);
      end
    end
    k = k + 1;
  end
  style.marker = regexprep(style.marker(1:min(end, 1)), '[^!-~]', '');
end

function style = with_colour(style, candidates)
  if isempty(candidates)
    return
  end
  colour = candidates{1};
  if ischar(colour)
    found = strcmpi(colour, {'k', 'b', 'g', 'c', 'r', 'm', 'y', 'w'}) ...
          | strcmpi(colour, {'black', 'blue', 'green', 'cyan', 'red', 'magenta', 'yellow', 'white'});
    colour = mod(floor((find(found)(:) - 1) ./ [4, 2, 1]), 2);
  end
  if isnumeric(colour) && numel(colour) == 3 && all(colour >= 0 & colour <= 1)
    style.colour = sprintf('#%02x%02x%02x', round(255 * double(colour)));
  end
end
