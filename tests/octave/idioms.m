% Programs in the styles that students use, one to a section. The assertions hold in MATLAB.

%% One bar short-circuits in a condition
x = [1 2 3]; i = 5;
if i > 3 | x(i) > 0, y = 1; end
assert(y == 1)

%% Reductions over all elements
A = [1 5; 7 2];
[m, i] = max(A, [], 'all'); assert(m == 7 && i == 2)
[~, i] = min(A - 9, [], "all", 'linear'); assert(i == 1)
assert(isequal([sum(A, 'all') 1], [15 1]) && mean(A, "all") == 3.75 && sum(A, [1 2]) == 15)
assert(any(A > 6, 'all') && ~all(A > 6, 'all') && sum([], 'all') == 0)
assert(mean([1 NaN 3], 'omitnan') == 2)

%% Statistics of nothing
assert(isnan(mean([])) && isnan(median([])) && isnan(mean([NaN NaN], 'omitnan')) && isempty(max([])))

%% Rounding to digits
assert(round(2.349, 1) == 2.3 && round(1234, -2) == 1200 && round(1234, 1, 'significant') == 1000)

%% Zero has no sign in text
assert(strcmp(num2str(-0), '0') && strcmp(int2str(-0.2), '0'))

%% Smoothing a learning curve
assert(isequal(movmean(1:5, 2), [1 1.5 2.5 3.5 4.5]) && isequal(movmean(1:5, [2 0]), [1 1.5 2 3 4]))
assert(isequal(movmean(1:3, 50), [2 2 2]) && isequal(smoothdata(1:3, 'movmean', 3), [1.5 2 2.5]))
assert(isequal(smooth([0 3 0 6], 3), [0; 1; 3; 6]) && isequal(normalize([2 4 6], 'range'), [0 0.5 1]))

%% Choosing by probabilities
assert(randsample(4, 1, true, [0 0 1 0]) == 3 && datasample([5 6 7], 1, 'Weights', [0 0 1]) == 7)
assert(datasample(3, 1) == 3 && randsrc(1, 1, [8 9; 0 1]) == 9 && binornd(1, 1) == 1 && unidrnd(1) == 1)
assert(isequal(sort(randsample(4, 4)), (1:4)') && isequal(sort(datasample(1:5, 5, 'Replace', false)), 1:5))
assert(discretize(0.7, [0 0.5 1]) == 2 && isequal(softmax([1; 1]), [0.5; 0.5]))
[~, ~, bin] = histcounts(1, [0 0.5 1]); assert(bin == 2)

%% Seeding
rng('shuffle'); rng default; rng(1, 'twister'); rand('seed', 1); rand('state', sum(100 * clock));
rng(42); a = rand; rng(42); assert(rand == a)
saved = rng; b = rand; rng(saved); assert(rand == b)
stream = RandStream('mt19937ar', 'Seed', 1); RandStream.setGlobalStream(stream);
assert(randi(stream, 4) <= 4)

%% randi inside other expressions
x = [randi(1) randi([2 2]) -randi([3, 3], 1)^2 randi([4 4], 1, 1)'];
assert(isequal(x, [1 2 -9 4]))
v = 7; assert(v(randi(end)) == 7 && v(randi(length(v))) == 7 && 10^randi(1) == 10)

%% A variable named rand
rand = 5; assert(randi(1) == 1)

%% Sets
assert(isequal(setdiff([1 2 3], [2; 5]), [1 3]) && isequal(setdiff([3 1 2], 2, 'stable'), [3 1]))
[found, place] = ismember(2, [2 2]); assert(found && place == 1)
[~, first] = unique([5 5 4]); assert(isequal(first, [3; 1]))
assert(isequal(sortrows([1 2; 2 1], 1, 'descend'), [2 1; 1 2]) && isequal(maxk([1 3 2], 2), [3 2]))

%% An index that is off the grid
[r, c] = ind2sub([10 10], [23 101]); assert(isequal([r c], [3 1 3 11]))

%% Integer types round and saturate
x = int16([100 30000]);
assert(isequal(x * 0.996, int16([100 29880])) && x(2) + x(2) == 32767 && mean(int16([1 2])) == 1.5)
assert(isa(randi(int8(4)), 'double'))

%% Loops with no end
for k = 1:inf, if k > 3, break, end, end
for j = 1:intmax, break, end
assert(k == 4 && j == 1)

%% Constants in lists
x = 2; assert(isequal([x true -Inf (false)], [2 1 -1/0 0]) && islogical([true false]))

%% Strings add up
s = "a" + 1 + 'b'; assert(s == "a1b" && isstring(s) && isa(s, 'string') && strlength(s) == 3)
assert(sprintf("%d", 3) + "x" == "3x" && strcat("a ", 'b') == "a b" && string(pi) == "3.1416")
assert(join(string([1 2]), "-") == "1-2" && strjoin(["a" "b"], ", ") == "a, b" && upper(s) == "A1B")
assert(numel('a\n') == 3 && strlength("a\n") == 3 && compose("%d-%d", 1, 2) == "1-2")

%% Arrays of strings
names = ["1/k", "100/(100+k)"];
seen = string.empty;
for name = names
    switch name
        case "1/k", seen(end + 1) = "first";
        case {"x", "100/(100+k)"}, seen(end + 1) = name;
    end
end
assert(numel(seen) == 2 && seen(1) == "first" && strcmp(seen(2), names{2}) && ismember("1/k", names))
assert(find(names == "1/k") == 1 && numel(unique([names names])) == 2)
schedule = str2func("@(k)" + names(1)); assert(schedule(4) == 0.25)

%% Strings as keys and field names
key = "a" + 1;
m = containers.Map(); m(key) = 5; assert(isKey(m, key) && m("a1") == 5)
s = struct("mode", "b"); s.(key) = 1; assert(s.a1 == 1 && s.mode == "b" && isfield(s, key))

%% Arrows in a character array
arrows = '↑→↓←'; map = repmat('·', 2, 2); map(1, 2) = arrows(3); map(2, 1) = '★';
assert(numel(arrows) == 4 && isequal(size(map), [2 2]) && map(1, 2) == '↓' && map(1, 2) ~= '↑')

%% Tables from variables
runs = [10; 9]; schedule = ["a"; "b"];
T = table(schedule, runs); disp(T); T
assert(T.runs(2) == 9 && height(T) == 2 && T{1, 'runs'} == 10 && strcmp(T.Properties.VariableNames{1}, 'schedule'))
T = sortrows(T, 'runs'); assert(T.schedule(1) == "b"); writetable(T, 'results.csv');

%% Tables that are filled row by row
T = table('Size', [2 2], 'VariableTypes', {'double', 'string'}, 'VariableNames', ["n", "name"]);
T(1, :) = {4, "x"}; T.n(2) = 3; T(end + 1, :) = {5, "y"}; T = [T; {6, "z"}];
assert(isequal(T.n, [4; 3; 5; 6]) && T.name(4) == "z" && height(T(T.n > 4, :)) == 2)
U = struct2table(struct('a', {1, 2})); assert(isequal(U.a, [1; 2]))

%% Timing
tic; toc; began = tic; assert(toc(began) >= 0)
start = datetime('now'); disp(start); assert(seconds(datetime('now') - start) >= 0)

%% Progress bars and parallel loops
bar = waitbar(0, "Training"); waitbar(0.5, bar, sprintf('%d', 1)); close(bar);
if isempty(gcp('nocreate')), parpool(2); end
parfor i = 1:3, x(i) = i; end
assert(isequal(x, 1:3))

%% Figures and their properties
set(0, 'DefaultFigureVisible', 'off'); screen = get(0, 'ScreenSize');
f = figure('Name', 'Path', 'Position', screen / 2); f.Position(3:4) = [1 2];
ax = gca; ax.XTick = ax.XTick + 0.5; ax.XAxis.FontSize = 3; ax.Title.String = 'a';
h = zeros(1, 2); h(1) = plot(1:3, LineWidth=2); h(2) = plot(2); legend(h, ["a", "b"], 'Location', 'best');
t = tiledlayout(2, 2); nexttile; heatmap(rand(3)); colormap(flipud(gray)); c = colorbar; c.Label.String = 'x';
sgtitle("Run " + 1); annotation('arrow', [0 1], [0 1]); xline(1); limits = xlim; assert(numel(limits) == 2)
saveas(gcf, 'figures\a.png'); print -dpng a; exportgraphics(gca, 'a.pdf'); drawnow limitrate; close all

%% Films
film = VideoWriter('a.avi'); film.FrameRate = 3; open(film); writeVideo(film, getframe(gcf)); close(film);

%% An array named grid
grid = zeros(2); grid(1) = 1; figure; grid on
assert(grid(1) == 1)

%% Waiting for a person
pause; pause(1000); keyboard; waitforbuttonpress;
assert(isnumeric(input('Which schedule? ')) && ischar(input('Go on? y/n', 's')) && ischar(questdlg('Go on?')))

%% Exceptions
try, throw(MException('my:id', 'Run %d', 2)); catch failure, end
assert(strcmp(failure.identifier, 'my:id') && strcmp(getReport(failure), 'Run 2'))

%% Housekeeping
!mkdir old results (1
format long; format compact; warning off; clc; close all force; dbstop if error; diary log.txt; diary off
a = 1; b = 2; clearvars -except a; assert(exist('a', 'var') == 1 && ~exist('b', 'var'))
here = pwd; cd(fileparts(matlab.desktop.editor.getActiveFilename)); addpath(genpath(here)); assert(strcmp(pwd, here))

%% Saving and loading
x = 1; f = @sin; save('results.mat'); clear x; load results; assert(x == 1)
writematrix([1 2], 'numbers.csv'); assert(isequal(readmatrix('numbers.csv'), [1 2]))
file = fopen('C:\Users\student\log.txt', 'w'); assert(fprintf(file, 'ab') == 2); fclose(file);

%% Lists of lambdas
a = {@(k) 1 / k, ...
     % a comment between lines
     @(k) 100 / (100 + k)};
b = {@(k) 1/k @(k) 2 @sin};
c = {@(m) @(k) m + k};
assert(numel(a) == 2 && numel(b) == 3 && numel(c) == 1 && b{2}(1) == 2)

%% Syntax that means something else to Octave
do = 1; until = 2; assert(do--until == 3 && do++until == 3)
x = 1; %{
x = 2;
assert(x == 2)

%% Functions at the end, after clear all
clear all
assert(twice(2) == 4 && isequal(arrayfun(@twice, 1:2), [2 4]))
function y = twice(x)
y = 2 * x;
end

%% Arguments blocks
assert(label() == "a1" && label(2, Mode='b') == "b2" && label(int8(3), "Mode", "c") == "c3")
function text = label(x, options)
arguments
    x (1, 1) double {mustBePositive} = 1
    options.Mode (1, 1) string = "a"
end
text = options.Mode + x;
end
